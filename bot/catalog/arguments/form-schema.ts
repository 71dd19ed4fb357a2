import type { JsonSchema } from '../registry/json-schema.ts';

/** Part of an object schema, as a form in which every field is required. `writeOnly` marks a sensitive one. */
export function formFor(schema: JsonSchema, names: string[], sensitive: string[] = []): JsonSchema {
  const { properties = {} } = withSensitive(schema, sensitive);
  const fields = names.map((name) => [name, properties[name] ?? {}]);
  return { type: 'object', $defs: schema.$defs, properties: Object.fromEntries(fields), required: names };
}

export function withSensitive(schema: JsonSchema, sensitive: string[]): JsonSchema {
  // An empty `properties` would close a schema that takes any name.
  if (sensitive.length === 0) return schema;
  const marked = sensitive.map((name) => [name, { ...schema.properties?.[name], writeOnly: true }]);
  return { ...schema, properties: { ...schema.properties, ...Object.fromEntries(marked) } };
}
