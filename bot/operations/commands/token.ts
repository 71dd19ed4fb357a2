import { type Command, mistake } from './command.ts';

export const TOKEN_COMMANDS: Command[] = [
  {
    usage: 'token create',
    slack: ['skill token [name=NAME days=N]', 'skill token create'],
    summary: 'command.token',
    options: [
      { flags: '--user <id>', description: 'the Slack user whose rights it has' },
      { flags: '--name <name>', description: 'what it is for' },
      { flags: '--days <days>', description: 'how long it lasts (default: 90)' },
    ],
    examples: ['token create --user U024BE7LH --name laptop'],
    async run(operations, { options: { user, name, days, ...unknown } }) {
      const [stray] = Object.keys(unknown);
      if (stray) throw await mistake('token.stray', { name: stray });
      return { kind: 'token', token: await operations.createToken({ user, name, days }) };
    },
  },
  {
    usage: 'token list',
    slack: ['skill token list'],
    summary: 'command.tokenList',
    options: [{ flags: '--user <id>', description: "only this person's" }],
    run: async (operations, { options }) => ({ kind: 'tokens', tokens: await operations.tokens(options.user) }),
  },
  {
    usage: 'token revoke <id>',
    slack: ['skill token revoke ID'],
    summary: 'command.tokenRevoke',
    run: async (operations, { words: [id = ''] }) => ({
      kind: 'revoked',
      token: await operations.revokeToken(id.replaceAll('`', '')),
    }),
  },
];
