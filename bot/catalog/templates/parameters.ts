import { isRecord } from '../../is-record.ts';
import { validate } from '../arguments/validate.ts';
import { expandFiles } from '../registry/file-shorthand.ts';
import { fileArity, type JsonSchema } from '../registry/json-schema.ts';
import type { FileParameter } from './file-schema.ts';
import type { Place, Report } from './read-file.ts';

const SCHEMAS: Record<string, JsonSchema> = {
  text: { type: 'string', 'x-multiline': true },
  date: { type: 'string', format: 'date' },
  list: { type: 'array' },
  user: { type: 'string', 'x-slack': 'user' },
  channel: { type: 'string', 'x-slack': 'channel' },
};

const BOUNDS: Record<string, [string, string]> = {
  number: ['minimum', 'maximum'],
  integer: ['minimum', 'maximum'],
  string: ['minLength', 'maxLength'],
  array: ['minItems', 'maxItems'],
};

/** One object schema for all of a template's parameters. */
export function compileParameters(parameters: FileParameter[], report: Report): JsonSchema {
  const entries = parameters.map((it, index) => [it.name, compileValue(it, ['parameters', index], report)]);
  const required = parameters.filter((it) => it.required && it.default == null).map((it) => it.name);
  return { type: 'object', properties: Object.fromEntries(entries), required, additionalProperties: false };
}

/** The schema of one parameter, or of the answer to a question. */
export function compileValue(value: FileParameter, place: Place, report: Report): JsonSchema {
  const { name, description, sensitive } = value;
  const refuse = (key: string, message: string): void => report([...place, key], message);
  const schema = schemaOfType(value);
  const isFile = ['file', 'files', 'table'].includes(value.type);
  const faultOf = (given: unknown): string | undefined =>
    validate({ properties: { [name]: { ...schema } } }, { [name]: given })[0]?.message.toString();

  if (value.accept && !isFile) refuse('accept', 'is only for the types file, files and table.');
  if (sensitive && isFile) refuse('sensitive', 'is not for files.');
  Object.assign(schema, boundsOf(value, schema, refuse));

  if (value.enum && schema.type === 'array') schema.items = { ...schema.items, enum: value.enum };
  else if (value.enum) {
    const fault = value.enum.map(faultOf).find(Boolean);
    if (fault) refuse('enum', `holds a value of the wrong type: ${fault}`);
    schema.enum = value.enum;
  }

  if (value.default != null) {
    const fault = sensitive ? 'a sensitive value must not be written in a template.' : faultOf(value.default);
    if (fault) refuse('default', `does not fit: ${fault}`);
    schema.default = value.default;
  }
  return { ...schema, ...(description && { description }), ...(sensitive && { writeOnly: true }) };
}

function schemaOfType({ type, accept, required }: FileParameter): JsonSchema {
  if (type === 'file' || type === 'table') return expandFiles({ type, accept });
  if (type !== 'files') return { ...(SCHEMAS[type] ?? { type }) };
  return { type: 'array', items: expandFiles({ type: 'file', accept }), ...(required && { minItems: 1 }) };
}

function boundsOf(
  { type, min, max }: FileParameter,
  schema: JsonSchema,
  refuse: (key: string, message: string) => void,
): JsonSchema {
  const keywords = schema.format ? undefined : BOUNDS[String(schema.type)];
  const isCount = schema.type === 'string' || schema.type === 'array';
  const bounds: JsonSchema = {};
  for (const [key, bound, keyword] of [
    ['min', min, keywords?.[0]],
    ['max', max, keywords?.[1]],
  ] as const) {
    if (bound === undefined) continue;
    if (!keyword) refuse(key, `is not for the type ${type}.`);
    else if (isCount && !(Number.isInteger(bound) && bound >= 0)) refuse(key, 'must be a whole number, 0 or more.');
    else bounds[keyword] = bound;
  }
  if (min !== undefined && max !== undefined && min > max) refuse('min', 'is greater than max.');
  return bounds;
}

/** The other way round: how a template would declare a skill's parameter, which has been given this value. */
export function declarationOf(schema: JsonSchema, value: unknown): Partial<Omit<FileParameter, 'name'>> {
  const arity = fileArity(schema);
  const { description, enum: options } = schema;
  const accept = (arity === 'many' ? schema.items : schema)?.['x-accept'] as string[] | undefined;
  return { type: typeOf(schema, value), description, enum: options?.filter((it) => it !== null), accept };
}

function typeOf(schema: JsonSchema, value: unknown): FileParameter['type'] | undefined {
  const isFile = (it: unknown): boolean => isRecord(it) && 'sha256' in it;
  if (schema.format === 'file' && [schema.type].flat().includes('array')) return isFile(value) ? 'file' : 'table';
  if (isFile(value)) return 'file';
  if (Array.isArray(value)) return value.length > 0 && value.every(isFile) ? 'files' : 'list';
  if (typeof value === 'number') return schema.type === 'integer' ? 'integer' : 'number';
  if (typeof value !== 'string') return typeof value === 'boolean' ? 'boolean' : 'object';
  return schema.format === 'date' ? 'date' : value.includes('\n') ? 'text' : undefined;
}
