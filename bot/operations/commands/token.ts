import { UsageError } from '../../errors.ts';
import type { Command } from './command.ts';

export const TOKEN_COMMANDS: Command[] = [
  {
    usage: 'token create',
    slack: ['skill token [name=NAME days=N]', 'skill token create'],
    summary: 'make a personal token, with which an editor or an agent uses skills over MCP',
    options: [
      { flags: '--user <id>', description: 'the Slack user whose rights it has' },
      { flags: '--name <name>', description: 'what it is for' },
      { flags: '--days <days>', description: 'how long it lasts (default: 90)' },
    ],
    examples: ['token create --user U024BE7LH --name laptop'],
    async run(operations, { options: { user, name, days, ...unknown } }) {
      const [stray] = Object.keys(unknown);
      if (stray) throw new UsageError(`A token has no ${stray}. It has name and days.`);
      return { kind: 'token', token: await operations.createToken({ user, name, days }) };
    },
  },
  {
    usage: 'token list',
    slack: ['skill token list'],
    summary: "list your tokens; an admin sees everyone's",
    options: [{ flags: '--user <id>', description: "only this person's" }],
    run: async (operations, { options }) => ({ kind: 'tokens', tokens: await operations.tokens(options.user) }),
  },
  {
    usage: 'token revoke <id>',
    slack: ['skill token revoke ID'],
    summary: 'end a token at once',
    run: async (operations, { words: [id = ''] }) => ({
      kind: 'revoked',
      token: await operations.revokeToken(id.replaceAll('`', '')),
    }),
  },
];
