import type { JsonSchema } from '../registry/json-schema.ts';
import { isTable } from '../registry/table-parameter.ts';

const MAX_OPTIONS = 30;

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list such as ["a", "b"]',
  object: 'an object',
  null: 'null',
};

const FORMATS: Record<string, string> = {
  date: 'a date such as 2030-01-31',
  'date-time': 'a date and time such as 2030-01-31 14:30',
  email: 'an email address',
  uri: 'a URL',
  uuid: 'a UUID',
};

const BOUNDS: Record<string, string> = {
  minimum: 'at least #',
  exclusiveMinimum: 'above #',
  maximum: 'at most #',
  exclusiveMaximum: 'below #',
  minLength: 'of length # or more',
  maxLength: 'of length # or less',
  minItems: 'with # or more items',
  maxItems: 'with # or fewer items',
};

/** What a schema accepts, as a phrase that can follow "must be". */
export function describeSchema(schema: JsonSchema): string {
  if (schema.anyOf) return schema.anyOf.map(describeSchema).join(', or ');
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) {
    const more = schema.enum.length > MAX_OPTIONS ? ` and ${schema.enum.length - MAX_OPTIONS} more` : '';
    return `one of ${schema.enum.slice(0, MAX_OPTIONS).map(String).join(', ')}${more}`;
  }
  const bounds = Object.entries(BOUNDS).flatMap(([keyword, phrase]) => {
    const bound = schema[keyword];
    // zod bounds every integer by the largest safe one.
    const isStated = typeof bound === 'number' && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
    return isStated ? [phrase.replace('#', String(bound))] : [];
  });
  return [kindOf(schema), ...bounds].join(', ');
}

function kindOf(schema: JsonSchema): string {
  const { format, items, pattern, 'x-accept': accepted } = schema;
  if (format === 'file') {
    return `a file${Array.isArray(accepted) ? ` (${accepted.join(', ')})` : ''}${isTable(schema) ? ' or a list of rows' : ''}`;
  }
  if (format) return FORMATS[format] ?? `text in the format ${format}`;
  if (pattern) return `text that matches ${pattern}`;
  if (items && (items.type !== 'string' || items.enum)) return `a list, each item ${describeSchema(items)}`;
  const types = [schema.type ?? []].flat().map((type) => TYPES[type]);
  return types.join(' or ') || 'any value';
}
