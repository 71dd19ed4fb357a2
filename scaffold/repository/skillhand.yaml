# yaml-language-server: $schema=node_modules/skillhand/schemas/config.schema.json
# Every setting is in node_modules/skillhand/docs/configuration.md.

# The shipped skills that are on, from node_modules/skillhand/docs/skills.md. Your own, under skills/, are always on.
# After adding one, run `npx skillhand install` for its libraries.
skills:
  - __SKILLS__

# Who may use every skill and administer the bot: Slack user ids, email addresses or @user-groups.
admins: []

# Settings for skills. Secrets go in .env.
env: {}
