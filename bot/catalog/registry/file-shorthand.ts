import { OR_ROWS } from '../../skill-api/rows.ts';
import { isRecord, type JsonSchema } from './json-schema.ts';

/** What `file()` gives in a TypeScript skill. */
const FILE: JsonSchema = {
  type: 'object',
  format: 'file',
  properties: {
    id: { type: 'string' },
    name: { type: 'string' },
    size: { type: 'number' },
    sha256: { type: 'string' },
  },
  required: ['id', 'name', 'size', 'sha256'],
};

// Only these keywords hold schemas. A `default` or an `enum` that looks like one is data.
const HOLDS_SCHEMAS = ['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf'];
const HOLDS_NAMED_SCHEMAS = ['properties', 'patternProperties', '$defs'];

/**
 * Writes out each `{ type: file, accept: [csv] }` and `{ type: table }`.
 * Also drops `$schema`: every schema is read as draft 2020-12.
 */
export function expandFiles({ $schema: _draft, ...schema }: JsonSchema): JsonSchema {
  if (schema.type === 'file' || schema.type === 'table') {
    const { accept, ...rest } = schema;
    const shape = schema.type === 'table' ? { ...FILE, ...OR_ROWS } : FILE;
    return { ...rest, ...structuredClone(shape), ...(accept !== undefined && { 'x-accept': accept }) };
  }
  for (const [keyword, value] of Object.entries(schema)) {
    if (HOLDS_SCHEMAS.includes(keyword)) schema[keyword] = expandEach(value);
    if (HOLDS_NAMED_SCHEMAS.includes(keyword) && isRecord(value)) {
      schema[keyword] = Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, expandEach(inner)]));
    }
  }
  return schema;
}

function expandEach(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(expandEach);
  return isRecord(value) ? expandFiles(value) : value;
}
