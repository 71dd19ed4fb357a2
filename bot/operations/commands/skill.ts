import { type Command, FILE, FOLLOWING, INPUT, startSkill } from './command.ts';

export const SKILL_COMMANDS: Command[] = [
  {
    usage: 'skill list',
    summary: 'command.skills',
    run: async (operations) => ({ kind: 'skills', ...(await operations.offered()) }),
  },
  {
    usage: 'skill show <skill>',
    summary: 'command.show',
    run: async (operations, { words: [id = ''] }) => ({ kind: 'skill', skill: await operations.skill(id) }),
  },
  {
    usage: 'skill run <skill>',
    summary: 'command.call',
    options: [...FOLLOWING, INPUT, FILE],
    examples: ['skill run data.data_stats --file table=sales.csv'],
    run: async (operations, typed) => ({
      ...(await startSkill(operations, typed, typed.words[0] ?? '', typed.values)),
      kind: 'called',
    }),
  },
  {
    slack: ['help'],
    summary: 'command.help',
    run: async (operations) => ({ kind: 'abilities', ...(await operations.offered()) }),
  },
  admin('rights', 'command.rights'),
  admin('grant <who> <skill> [channel]', 'command.grant'),
  admin('revoke <who> <skill> [channel]', 'command.revoke'),
  admin('forget <who> <skill> [channel]', 'command.forget'),
  admin('add-admin <who>', 'command.addAdmin'),
  admin('remove-admin <who>', 'command.removeAdmin'),
  admin('disable <skill>', 'command.disable'),
  admin('enable <skill>', 'command.enable'),
  admin('health [skill]', 'command.health'),
  admin('reset <skill>', 'command.reset'),
  admin('versions <skill>', 'command.versions'),
  admin('canary <skill> [share]', 'command.canary'),
  admin('promote <skill>', 'command.promote'),
  admin('rollback <skill>', 'command.rollback'),
  admin('stats [skill] [days]', 'command.stats'),
];

/**
 * Calls the built-in skill of that name, whose parameters its arguments are. Typing the command is the confirmation.
 * Someone who is no admin gets a run too, which puts the refusal on record.
 */
function admin(usage: string, summary: Command['summary']): Command {
  const [name = '', ...parameters] = usage.replace(/[<>[\]]/g, '').split(' ');
  return {
    usage: `skill ${usage}`,
    summary,
    isForAdmins: true,
    async run(operations, { id, words, values }) {
      const input = { ...Object.fromEntries(words.map((word, index) => [parameters[index], word])), ...values };
      const started = await startSkill(operations, { id, confirm: true }, `admin.${name.replace('-', '_')}`, input);
      return { ...started, kind: 'administered' };
    },
  };
}
