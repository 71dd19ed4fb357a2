import type { JsonSchema } from '../../catalog/registry/json-schema.ts';
import { UsageError } from '../../errors.ts';
import { isRecord } from '../../is-record.ts';
import type { Note } from './operation.ts';
import { gistOf } from './prose.ts';

/** Rules that mean the same in both versions. A `default` is left to the server: sent, it would overwrite in a PATCH. */
const KEPT = ['type', 'enum', 'const', 'minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];
const KEPT_FORMATS = ['date', 'date-time', 'email', 'password', 'uri', 'uuid'];
/** References can make a small file describe an enormous tree, and the model is sent all of it. */
const DEPTHS = [4, 3, 2, 1];
const MAX_CHARACTERS = 16_000;
const SERVER_SET = 'The server sets it. Give it only to name one that exists.';

/** An OpenAPI schema as the JSON Schema of an input. `note` hears of each part that is left unchecked. */
export function toInputSchema(given: unknown, note: Note): JsonSchema {
  for (const depth of DEPTHS) {
    const notes = new Set<string>();
    const schema = convert(given, { depth, note: (text) => notes.add(text) }, []);
    if (depth > 1 && JSON.stringify(schema).length > MAX_CHARACTERS) continue;
    for (const text of notes) note(text);
    return schema;
  }
  return {};
}

function convert(given: unknown, how: { depth: number; note: Note }, around: unknown[]): JsonSchema {
  if (!isRecord(given)) return {};
  const source = merged(given);
  const schema = ownRules(source, how.note);
  const choices = source.oneOf ?? source.anyOf;
  if (!source.properties && !source.items && !choices) return schema;
  if (around.includes(given) || around.length >= how.depth) {
    how.note('A recursive or deeply nested part of its input is passed on unchecked.');
    return schema;
  }
  const inner = (part: unknown): JsonSchema => convert(part, how, [...around, given]);
  if (source.items) schema.items = inner(source.items);
  if (Array.isArray(choices)) schema.anyOf = choices.map(inner);
  if (!isRecord(source.properties)) return schema;

  const properties: [string, JsonSchema][] = [];
  const required: string[] = [];
  for (const [name, part] of Object.entries(source.properties)) {
    const isRequired = listOf(source.required).includes(name);
    if (!rulesOf(part).readOnly) {
      properties.push([name, inner(part)]);
      if (isRequired) required.push(name);
    } else if (around.length > 0 && (isRequired || /^id$/i.test(name))) {
      // Within a body, an object often refers to one that exists, by the very field that the server set.
      const field = inner(part);
      properties.push([name, { ...field, description: [field.description, SERVER_SET].filter(Boolean).join(' ') }]);
    }
  }
  return {
    type: 'object',
    ...schema,
    properties: Object.fromEntries(properties),
    ...(required.length > 0 && { required }),
  };
}

function ownRules(source: Record<string, unknown>, note: Note): JsonSchema {
  const schema: JsonSchema = Object.fromEntries(Object.entries(source).filter(([keyword]) => KEPT.includes(keyword)));
  const description = gistOf(source.description);
  if (description) schema.description = description;
  if (typeof source.pattern === 'string') {
    if (isPattern(source.pattern)) schema.pattern = source.pattern;
    else note('A pattern that JavaScript cannot read is left for the server to check.');
  }
  if (source.nullable && schema.enum && !schema.enum.includes(null)) schema.enum = [...schema.enum, null];
  if (KEPT_FORMATS.includes(String(source.format))) schema.format = String(source.format);
  if (source.nullable && typeof schema.type === 'string') schema.type = [schema.type, 'null'];
  for (const [exclusive, bound] of Object.entries({ exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' })) {
    // In 3.0 it is a flag on the bound, and in 3.1 the bound itself.
    const limit = source[exclusive] === true ? source[bound] : source[exclusive];
    if (typeof limit === 'number') schema[exclusive] = limit;
  }
  return schema;
}

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text, 'u'));
  } catch {
    return false;
  }
}

/** Folds `allOf` into one schema, so that each of its properties can become a parameter. */
function merged(schema: Record<string, unknown>, around: unknown[] = []): Record<string, unknown> {
  if (typeof schema.$ref === 'string') {
    throw new UsageError(`It needs ${schema.$ref}, and other files are never fetched. Bundle the file first.`);
  }
  const others = listOf(schema.allOf).filter(isRecord);
  if (others.length === 0 || around.includes(schema)) return schema;
  const parts = [...others.map((part) => merged(part, [...around, schema])), schema];
  const properties: Record<string, unknown> = {};
  for (const [name, part] of parts.flatMap((each) => Object.entries(each.properties ?? {}))) {
    properties[name] = Object.hasOwn(properties, name) ? { allOf: [properties[name], part] } : part;
  }
  const required = parts.flatMap((part) => listOf(part.required));
  return Object.assign({}, ...parts, Object.keys(properties).length > 0 && { properties, required });
}

/** What a part of the file says, with its `allOf` folded in. Nothing, if it is no object. */
export function rulesOf(schema: unknown): Record<string, unknown> {
  return isRecord(schema) ? merged(schema) : {};
}

export function isOfType(schema: JsonSchema | undefined, type: string): boolean {
  return [schema, ...(schema?.anyOf ?? [])].some((each) => [each?.type].flat().includes(type));
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
