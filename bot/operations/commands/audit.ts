import { USER_EXPORT } from '../../engine/record/others.ts';
import { RETENTION, USER_ERASE } from '../audit/people.ts';
import { type Command, type Option, OUT, type Result, startSkill, type Typed, yes } from './command.ts';

export const FILTERS: Option[] = [
  { flags: '--user <id>', description: 'who asked' },
  { flags: '--skill <id>', description: 'a skill that it called' },
  { flags: '--channel <id>', description: 'where it was asked' },
  { flags: '--since <time>', description: 'a day, a time with its zone, or an age such as 7d' },
  { flags: '--until <time>', description: 'the same, inclusive' },
];

export const AUDIT_COMMANDS: Command[] = [
  {
    usage: 'audit search',
    slack: ['skill audit [user= involving= skill= channel= outcome= since= until=]', 'skill audit search'],
    summary: 'command.audit',
    options: [
      ...FILTERS,
      { flags: '--involving <id>', description: 'someone else who approved, answered, stopped or rated it' },
      { flags: '--outcome <outcome>', description: "a run's status, or refused" },
      { flags: '--limit <count>', description: 'how many on a page', kind: 'count', default: 20 },
      { flags: '--after <cursor>', description: 'go on from the page before' },
      { flags: '--export', description: 'print every match, one a line as JSON' },
    ],
    examples: ['audit search --user U024BE7LH --since 7d', 'audit search --outcome refused'],
    run: (_, typed) => searching(typed.options.export ? 'export' : 'search', typed),
  },
  {
    slack: ['skill audit export [name=value ...]'],
    summary: 'command.auditExport',
    run: (_, typed) => searching('export', typed),
  },
  {
    usage: 'usage',
    slack: ['skill usage [since=]'],
    summary: 'command.usage',
    options: [{ flags: '--since <time>', description: 'a day, a time with its zone, or an age (default: 30d)' }],
    examples: ['usage --since 7d', 'usage --since 2027-01-01 --json'],
    isForAdmins: true,
    async run(operations, { options: { since = '30d' }, now }) {
      const { parseSearch } = await import('../audit/search-filter.ts');
      return { kind: 'spending', spending: await operations.spending(parseSearch({ since }, now).since as string) };
    },
  },
  {
    usage: 'audit retention',
    slack: ['skill retention [days=N]'],
    summary: 'command.retention',
    options: [
      { flags: '--days <days>', description: 'how many days to keep (default: retention_days)' },
      yes('confirm the removal'),
    ],
    isForAdmins: true,
    isDirect: true,
    run: (operations, { id, confirm, options }) => startSkill(operations, { id, confirm }, RETENTION, options),
  },
  onPerson('export', USER_EXPORT, 'command.userExport', { ...OUT, default: '.' }),
  onPerson('erase', USER_ERASE, 'command.userErase', yes('confirm the erasure')),
];

async function searching(kind: 'search' | 'export', { options: { export: _, ...typed }, now }: Typed): Promise<Result> {
  // Loaded on use: it brings in zod, which would slow `--help`, and every cold start of the ingress.
  const { parseSearch } = await import('../audit/search-filter.ts');
  return { kind, filter: parseSearch(typed, now) };
}

/** The gate refuses anyone but an admin, which puts that on record. */
function onPerson(name: string, skill: string, summary: Command['summary'], option: Option): Command {
  return {
    usage: `user ${name} <id>`,
    slack: [`skill user ${name} @PERSON`],
    summary,
    options: [option],
    isForAdmins: true,
    isDirect: true,
    run: (operations, { id, confirm, words: [user] }) => startSkill(operations, { id, confirm }, skill, { user }),
  };
}
