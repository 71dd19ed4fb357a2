import { z } from 'zod';
import { messageOf } from '../../errors.ts';
import { isRecord } from '../../is-record.ts';
import { ManifestError } from './manifest-error.ts';

const HANDLERS = ['run', 'undo', 'poll', 'cancel', 'health', 'warm'];

/** What a `defineSkill` declares, with its zod schemas as JSON Schema. Throws a `ManifestError`. */
export function declarationOf(skill: unknown): Record<string, unknown> {
  if (!isRecord(skill)) throw new ManifestError('export', 'is missing. Write: export default defineSkill({ ... })');
  if (typeof skill.run !== 'function') throw new ManifestError('run', 'is required. Add run(input, call) { ... }.');
  if (skill.effect === 'reversible' && typeof skill.undo !== 'function') {
    throw new ManifestError('effect', 'is reversible, but the skill has no undo. Add one, or declare irreversible.');
  }
  const fields = Object.entries(skill).filter(([key]) => !HANDLERS.includes(key));
  const callable = fields.find(([, value]) => typeof value === 'function');
  if (callable) throw new ManifestError(callable[0], `is not a handler. The handlers are ${HANDLERS.join(', ')}.`);
  return { ...Object.fromEntries(fields), input: schemaOf(skill, 'input'), output: schemaOf(skill, 'output') };
}

function schemaOf(skill: Record<string, unknown>, io: 'input' | 'output'): unknown {
  const schema = skill[io];
  if (!(schema instanceof z.ZodType)) throw new ManifestError(io, 'must be a zod schema, such as z.object({ ... }).');
  try {
    return z.toJSONSchema(schema, { io, override: ({ jsonSchema }) => dropImpliedBounds(jsonSchema) });
  } catch (error) {
    throw new ManifestError(io, `${messageOf(error)}. Use types that JSON has, such as z.iso.date() for a date.`);
  }
}

/** zod gives every integer these bounds, which would only cost the model tokens. */
function dropImpliedBounds(schema: { minimum?: number; maximum?: number }): void {
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
}
