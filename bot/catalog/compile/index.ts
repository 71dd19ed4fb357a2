export { keepWorking } from './keep-working.ts';
export type { LoadedSkills, LoadOptions } from './load-skills.ts';
export { loadSkills } from './load-skills.ts';
export { schemaBreaks } from './schema-breaks.ts';
