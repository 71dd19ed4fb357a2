import { list, say, type Words } from '../../language/line.ts';
import type { JsonSchema } from '../registry/json-schema.ts';
import { isTable } from '../registry/table-parameter.ts';

const MAX_OPTIONS = 30;

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'] as const;
const FORMATS = { date: 'date', 'date-time': 'dateTime', email: 'email', uri: 'uri', uuid: 'uuid' } as const;
const BOUNDS = [
  'minimum',
  'exclusiveMinimum',
  'maximum',
  'exclusiveMaximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
] as const;

/** What a schema accepts, as a phrase that can follow "must be". */
export function describeSchema(schema: JsonSchema): Words {
  if (schema.anyOf) return list('alternatives', schema.anyOf.map(describeSchema));
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) {
    const options = schema.enum.slice(0, MAX_OPTIONS).map(String);
    return say('accepts.oneOf', { options, more: schema.enum.length - options.length });
  }
  const bounds = BOUNDS.flatMap((keyword) => {
    const bound = schema[keyword];
    // zod bounds every integer by the largest safe one.
    const isStated = typeof bound === 'number' && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
    return isStated ? [say(`accepts.${keyword}`, { bound: Number(bound) })] : [];
  });
  return list('clauses', [kindOf(schema), ...bounds]);
}

function kindOf(schema: JsonSchema): Words {
  const { format, items, pattern, 'x-accept': accepted } = schema;
  if (format === 'file') {
    const file = Array.isArray(accepted) ? say('accepts.fileOf', { kinds: accepted.map(String) }) : say('accepts.file');
    return isTable(schema) ? say('accepts.table', { file }) : file;
  }
  const known = Object.entries(FORMATS).find(([name]) => name === format)?.[1];
  if (format) return known ? say(`accepts.${known}`) : say('accepts.format', { format });
  if (pattern) return say('accepts.pattern', { pattern: String(pattern) });
  if (items && (items.type !== 'string' || items.enum)) return say('accepts.listOf', { item: describeSchema(items) });
  const types = [schema.type ?? []].flat().flatMap((type) => TYPES.filter((it) => it === type));
  return types.length > 0
    ? list(
        'or',
        types.map((type) => say(`accepts.${type}`)),
      )
    : say('accepts.any');
}
