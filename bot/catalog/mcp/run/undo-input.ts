import { SkillError } from '../../../skill-api/define-skill.ts';
import { valueAt } from '../../declared/placeholders.ts';
import { fillValue } from '../../declared/run/scope.ts';
import type { Input } from '../../registry/json-schema.ts';

/** The arguments of the tool that undoes a call. */
export function undoInput(declared: Input | undefined, input: Input, output: unknown): Input {
  const scope = (reference: string): unknown =>
    reference.split('.').reduce<unknown>((value, key) => fieldOf(value, key, reference), { ...input, output });
  return declared ? (fillValue(declared, scope) as Input) : input;
}

/** A name after a list reads that field of every item. */
function fieldOf(value: unknown, key: string, reference: string): unknown {
  if (!Array.isArray(value) || /^\d+$/.test(key)) return valueAt(value, key);
  const fields = value.map((item) => valueAt(item, key));
  if (fields.includes(undefined)) throw new SkillError(400, `${reference} has no value, so nothing was sent.`);
  return fields;
}
