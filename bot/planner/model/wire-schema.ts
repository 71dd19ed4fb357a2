import { isRecord, type JsonSchema } from '../../catalog/registry/json-schema.ts';

/** llama.cpp compiles all tools into one grammar, which a single regex or long repetition can break. */
const DROPPED = /^(pattern|patternProperties|propertyNames|maxLength|maxItems|format|title|\$schema|\$id|x-.*)$/;
const HOLDS_SCHEMAS = /^(items|prefixItems|additionalProperties|anyOf|oneOf|allOf|not|if|then|else)$/;
const HOLDS_NAMED_SCHEMAS = /^(properties|\$defs|definitions)$/;

/** A tool's parameters in the subset that every server takes. The full schema is enforced on the reply. */
export function wireParameters(schema: JsonSchema): JsonSchema {
  const { anyOf: _any, oneOf: _one, allOf: _all, not: _not, enum: _enum, ...root } = simplify(schema);
  return { properties: {}, ...root, type: 'object' };
}

function simplify(schema: JsonSchema): JsonSchema {
  const kept = Object.entries(schema).filter(([keyword, value]) => !isNoise(keyword, value));
  const wire: JsonSchema = Object.fromEntries(kept.map(([keyword, value]) => [keyword, simplifyIn(keyword, value)]));
  if (schema.format) wire.description = `${schema.description ?? ''} (${schema.format})`.trim();
  // OpenAI refuses a list that does not describe its items.
  if ([schema.type].flat().includes('array')) wire.items ||= {};
  return wire;
}

function isNoise(keyword: string, value: unknown): boolean {
  return DROPPED.test(keyword) || (typeof value === 'number' && Math.abs(value) === Number.MAX_SAFE_INTEGER);
}

function simplifyIn(keyword: string, value: unknown): unknown {
  const nested = (child: unknown): unknown => (isRecord(child) ? simplify(child) : child);
  if (HOLDS_SCHEMAS.test(keyword)) return Array.isArray(value) ? value.map(nested) : nested(value);
  if (!HOLDS_NAMED_SCHEMAS.test(keyword) || !isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, nested(child)]));
}
