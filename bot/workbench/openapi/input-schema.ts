import { isRecord, type JsonSchema } from '../../catalog/registry/json-schema.ts';
import { UsageError } from '../../errors.ts';
import { firstParagraph } from './document.ts';

/** Rules that mean the same in both versions. A `default` is left to the server: sent, it would overwrite in a PATCH. */
const KEPT = [
  'type',
  'enum',
  'const',
  'pattern',
  'minimum',
  'maximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];
const KEPT_FORMATS = ['date', 'date-time', 'email', 'password', 'uri', 'uuid'];
/** References can make a small file describe an enormous tree. */
const MAX_DEPTH = 4;

/** An OpenAPI schema as the JSON Schema of an input. `note` hears of each part that is left unchecked. */
export function toInputSchema(given: unknown, note: (text: string) => void, around: unknown[] = []): JsonSchema {
  if (!isRecord(given)) return {};
  const source = merged(given);
  const schema = ownRules(source);
  const choices = source.oneOf ?? source.anyOf;
  if (!source.properties && !source.items && !choices) return schema;
  if (around.includes(given) || around.length >= MAX_DEPTH) {
    note('A recursive or deeply nested part of its input is passed on unchecked.');
    return schema;
  }
  const inner = (part: unknown): JsonSchema => toInputSchema(part, note, [...around, given]);
  if (source.items) schema.items = inner(source.items);
  if (Array.isArray(choices)) schema.anyOf = choices.map(inner);
  if (isRecord(source.properties)) {
    const writable = Object.entries(source.properties).filter(([, part]) => !(isRecord(part) && part.readOnly));
    const required = writable.map(([name]) => name).filter((name) => listOf(source.required).includes(name));
    schema.type ??= 'object';
    schema.properties = Object.fromEntries(writable.map(([name, part]) => [name, inner(part)]));
    if (required.length > 0) schema.required = required;
  }
  return schema;
}

function ownRules(source: Record<string, unknown>): JsonSchema {
  const schema: JsonSchema = Object.fromEntries(Object.entries(source).filter(([keyword]) => KEPT.includes(keyword)));
  if (source.description) schema.description = firstParagraph(source.description);
  if (KEPT_FORMATS.includes(String(source.format))) schema.format = String(source.format);
  if (source.nullable && typeof schema.type === 'string') schema.type = [schema.type, 'null'];
  for (const [exclusive, bound] of Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' })) {
    // In 3.0 it is a flag on the bound, and in 3.1 the bound itself.
    const limit = source[exclusive] === true ? source[bound] : source[exclusive];
    if (typeof limit === 'number') schema[exclusive] = limit;
  }
  return schema;
}

/** Folds `allOf` into one schema, so that each of its properties can become a parameter. */
function merged(schema: Record<string, unknown>, around: unknown[] = []): Record<string, unknown> {
  if (typeof schema.$ref === 'string') {
    throw new UsageError(`It needs ${schema.$ref}, and other files are never fetched. Bundle the file first.`);
  }
  const others = listOf(schema.allOf).filter(isRecord);
  if (others.length === 0 || around.includes(schema)) return schema;
  const parts = [...others.map((part) => merged(part, [...around, schema])), schema];
  const properties = Object.assign({}, ...parts.map((part) => part.properties));
  const required = parts.flatMap((part) => listOf(part.required));
  return Object.assign({}, ...parts, Object.keys(properties).length > 0 && { properties, required });
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
