import { type JsonSchema, mapSubschemas } from '../../catalog/registry/json-schema.ts';

/** llama.cpp compiles all tools into one grammar, which a single regex or long repetition can break. */
const DROPPED = /^(pattern|patternProperties|propertyNames|maxLength|maxItems|format|title|\$schema|\$id|x-.*)$/;

const made = new WeakMap<JsonSchema, JsonSchema>();

/** A tool's parameters in the subset that every server takes. The full schema is enforced on the reply. */
export function wireParameters(schema: JsonSchema): JsonSchema {
  const known = made.get(schema);
  if (known) return known;
  const { anyOf: _any, oneOf: _one, allOf: _all, not: _not, enum: _enum, ...root } = simplify(schema);
  const wire: JsonSchema = { properties: {}, ...root, type: 'object' };
  made.set(schema, wire).set(wire, wire);
  return wire;
}

function simplify(schema: JsonSchema): JsonSchema {
  const kept = Object.entries(schema).filter(([keyword, value]) => !isNoise(keyword, value));
  const wire = mapSubschemas(Object.fromEntries(kept), simplify);
  if (schema.format) wire.description = `${schema.description ?? ''} (${schema.format})`.trim();
  // OpenAI refuses a list that does not describe its items.
  if ([schema.type].flat().includes('array')) wire.items ||= {};
  return wire;
}

function isNoise(keyword: string, value: unknown): boolean {
  return DROPPED.test(keyword) || (typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER);
}
