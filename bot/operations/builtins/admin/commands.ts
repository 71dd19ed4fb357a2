/** A subcommand of `/skill` and of `skillhand skill`. It imports nothing, so that `--help` stays quick. */
export interface AdminCommand {
  name: string;
  summary: string;
  /** The parameters of its skill, in the order in which they are typed. */
  required: string[];
  optional?: string[];
}

export const ADMIN_COMMANDS: AdminCommand[] = [
  { name: 'rights', required: [], summary: 'list the admins, the grants and the skills that are off' },
  { name: 'grant', required: ['who', 'skill'], optional: ['channel'], summary: 'let someone use a skill or domain.*' },
  { name: 'revoke', required: ['who', 'skill'], optional: ['channel'], summary: 'stop someone from using it' },
  { name: 'forget', required: ['who', 'skill'], optional: ['channel'], summary: 'remove a grant or a revocation' },
  { name: 'add-admin', required: ['who'], summary: 'make someone an admin' },
  { name: 'remove-admin', required: ['who'], summary: 'remove an admin' },
  { name: 'disable', required: ['skill'], summary: 'turn a skill off for everyone' },
  { name: 'enable', required: ['skill'], summary: 'turn it on again' },
  { name: 'health', required: [], optional: ['skill'], summary: "check skills' health, and show their breakers" },
  { name: 'reset', required: ['skill'], summary: "close a skill's breaker" },
  { name: 'versions', required: ['skill'], summary: "list a skill's versions, and how its canary is doing" },
  { name: 'canary', required: ['skill'], optional: ['share'], summary: 'send a percentage of runs to id@version' },
  { name: 'promote', required: ['skill'], summary: 'make the canary, or id@version, the stable version' },
  { name: 'rollback', required: ['skill'], summary: 'end the canary, or take back the last promotion' },
  { name: 'stats', required: [], optional: ['skill', 'days'], summary: 'show use, success rate and speed' },
];

export function skillOf({ name }: AdminCommand): string {
  return `admin.${name.replace('-', '_')}`;
}

/** Gives each word its parameter. */
export function valuesOf({ required, optional = [] }: AdminCommand, words: unknown[]): Record<string, unknown> {
  const given = [...required, ...optional].map((name, index) => [name, words[index]]);
  return Object.fromEntries(given.filter(([, word]) => word !== undefined));
}
