import { OR_ROWS } from '../../skill-api/rows.ts';
import { type JsonSchema, mapSubschemas } from './json-schema.ts';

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
  return mapSubschemas(schema, expandFiles);
}
