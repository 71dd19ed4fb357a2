import { z } from 'zod';
import { OR_ROWS } from './rows.ts';

export type { Call, Done, Pending, SkillDefinition, Storage } from './define-skill.ts';
export { defineSkill, SkillError } from './define-skill.ts';
export type { CallContext, FileRef } from './protocol.ts';
export { ROWS_FILE, rowsSchema } from './rows.ts';
export { listIn, requiredSetting } from './settings.ts';
export { readText } from './text.ts';
export { counted, excerpt } from './wording.ts';
export { z };

const fileSchema = z.object({ id: z.string(), name: z.string(), size: z.number(), sha256: z.string() });

/** A file parameter or result. `accept` lists extensions, and lets the bot match attachments to parameters. */
export function file(description: string, accept?: string[]): typeof fileSchema {
  return fileSchema.meta({ format: 'file', description, ...(accept && { 'x-accept': accept }) });
}

/** A file parameter that also takes a list of row objects. The handler gets those as the JSON file `ROWS_FILE`. */
export function table(description: string, accept?: string[]): typeof fileSchema {
  return fileSchema.meta({ ...file(description, accept).meta(), ...OR_ROWS });
}
