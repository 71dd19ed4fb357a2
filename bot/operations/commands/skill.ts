import { say, type Words } from '../../language/line.ts';
import { type Command, FILE, FOLLOWING, INPUT, startSkill } from './command.ts';

export const SKILL_COMMANDS: Command[] = [
  {
    usage: 'skill list',
    summary: say('command.skills'),
    run: async (operations) => ({ kind: 'skills', ...(await operations.offered()) }),
  },
  {
    usage: 'skill show <skill>',
    summary: say('command.show'),
    run: async (operations, { words: [id = ''] }) => ({ kind: 'skill', skill: await operations.skill(id) }),
  },
  {
    usage: 'skill run <skill>',
    summary: say('command.call'),
    options: [...FOLLOWING, INPUT, FILE],
    examples: ['skill run data.data_stats --file table=sales.csv'],
    run: async (operations, typed) => ({
      ...(await startSkill(operations, typed, typed.words[0] ?? '', typed.values)),
      kind: 'called',
    }),
  },
  {
    slack: ['help'],
    summary: say('command.help'),
    run: async (operations) => ({ kind: 'abilities', ...(await operations.offered()) }),
  },
  admin('rights', say('command.rights')),
  admin('grant <who> <skill> [channel]', say('command.grant')),
  admin('revoke <who> <skill> [channel]', say('command.revoke')),
  admin('forget <who> <skill> [channel]', say('command.forget')),
  admin('add-admin <who>', say('command.addAdmin')),
  admin('remove-admin <who>', say('command.removeAdmin')),
  admin('disable <skill>', say('command.disable')),
  admin('enable <skill>', say('command.enable')),
  admin('health [skill]', say('command.health')),
  admin('reset <skill>', say('command.reset')),
  admin('versions <skill>', say('command.versions')),
  admin('canary <skill> [share]', say('command.canary')),
  admin('promote <skill>', say('command.promote')),
  admin('rollback <skill>', say('command.rollback')),
  admin('stats [skill] [days]', say('command.stats')),
];

/**
 * Calls the built-in skill of that name, whose parameters its arguments are. Typing the command is the confirmation.
 * Someone who is no admin gets a run too, which puts the refusal on record.
 */
function admin(usage: string, summary: Words): Command {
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
