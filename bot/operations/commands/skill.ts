import { type Command, FILE, FOLLOWING, INPUT, startSkill } from './command.ts';

export const SKILL_COMMANDS: Command[] = [
  {
    usage: 'skill list',
    summary: 'list the skills that you can use',
    run: async (operations) => ({ kind: 'skills', ...(await operations.offered()) }),
  },
  {
    usage: 'skill show <skill>',
    summary: 'show what a skill does and takes',
    run: async (operations, { words: [id = ''] }) => ({ kind: 'skill', skill: await operations.skill(id) }),
  },
  {
    usage: 'skill run <skill>',
    summary: 'run one skill, with no model involved',
    options: [...FOLLOWING, INPUT, FILE],
    examples: ['skill run data.data_stats --file table=sales.csv'],
    run: async (operations, typed) => ({
      ...(await startSkill(operations, typed, typed.words[0] ?? '', typed.values)),
      kind: 'called',
    }),
  },
  {
    slack: ['help'],
    summary: 'show what you can ask for',
    run: async (operations) => ({ kind: 'abilities', ...(await operations.offered()) }),
  },
  admin('rights', 'list the admins, the grants and the skills that are off'),
  admin('grant <who> <skill> [channel]', 'let someone use a skill or domain.*'),
  admin('revoke <who> <skill> [channel]', 'stop someone from using it'),
  admin('forget <who> <skill> [channel]', 'remove a grant or a revocation'),
  admin('add-admin <who>', 'make someone an admin'),
  admin('remove-admin <who>', 'remove an admin'),
  admin('disable <skill>', 'turn a skill off for everyone'),
  admin('enable <skill>', 'turn it on again'),
  admin('health [skill]', "check skills' health, and show their breakers"),
  admin('reset <skill>', "close a skill's breaker"),
  admin('versions <skill>', "list a skill's versions, and how its canary is doing"),
  admin('canary <skill> [share]', 'send a percentage of runs to id@version'),
  admin('promote <skill>', 'make the canary, or id@version, the stable version'),
  admin('rollback <skill>', 'end the canary, or take back the last promotion'),
  admin('stats [skill] [days]', 'show use, success rate and speed'),
];

/**
 * Calls the built-in skill of that name, whose parameters its arguments are. Typing the command is the confirmation.
 * Someone who is no admin gets a run too, which puts the refusal on record.
 */
function admin(usage: string, summary: string): Command {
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
