import type { z } from 'zod';
import { ManifestError } from './manifest-error.ts';

/** Reads one field of a skill without code, or with `''` a whole file. Throws a `ManifestError` for the first fault. */
export function parseField<Schema extends z.ZodType>(
  field: string,
  schema: Schema,
  value: unknown,
  manual = 'no-code-skills',
): z.output<Schema> {
  const parsed = schema.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  // A mistyped key is often the reason why another field is missing.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = [field || [], issue?.path ?? []].flat();
  if (issue?.code === 'unrecognized_keys') {
    throw new ManifestError(
      [...path, issue.keys[0]].join('.'),
      `is not a known field. See docs/${manual}.md for the list.`,
    );
  }
  throw new ManifestError(path.join('.'), issue?.input === undefined ? 'is required.' : `${issue.message}.`);
}
