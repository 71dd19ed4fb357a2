import { z } from 'zod';
import type { SkillDefinition } from '../../../skill-api/define-skill.ts';
import type { Inferred } from '../declaration.ts';

/** All of a definition but its output and handlers. The compiler checks these fields, as it does a skill.ts's. */
export function definitionOf(fields: Inferred): Omit<SkillDefinition, 'output' | 'run'> {
  // Metadata is copied into the manifest, which so shows the author's own schema. The gate validates against that.
  return { ...(fields as unknown as SkillDefinition), input: z.looseObject({}).meta(fields.input) };
}
