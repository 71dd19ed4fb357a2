import { isRecord } from '../../is-record.ts';
import { formsOf as allFormsOf, type JsonSchema } from '../registry/json-schema.ts';

// What can be known of a value before the run, as a schema. Where there is doubt, the answer is "it could".

export const ANYTHING: JsonSchema = {};

export function closedObject(properties: Record<string, JsonSchema>): JsonSchema {
  return { type: 'object', properties, additionalProperties: false };
}

/** A schema's alternatives, each with one type or none. Null is left out: any step's output may be null. */
export function formsOf(schema: JsonSchema): JsonSchema[] {
  return allFormsOf(schema).filter(({ type }) => type !== 'null');
}

export function unionOf(schemas: JsonSchema[]): JsonSchema {
  const [only, other] = schemas;
  return other ? { anyOf: schemas } : (only ?? ANYTHING);
}

/** The shape of a field or item, or undefined if the value cannot have it. A key that is a list is computed. */
export function shapeAt(schema: JsonSchema, key: unknown): JsonSchema | undefined {
  const found = formsOf(schema)
    .map((form) => fieldOf(form, key))
    .filter((shape) => shape !== undefined);
  return found.length > 0 ? unionOf(found) : undefined;
}

function fieldOf(form: JsonSchema, key: unknown): JsonSchema | undefined {
  if (form.type === undefined || Array.isArray(key)) return ANYTHING;
  const isIndex = /^-?\d+$/.test(String(key));
  if (form.type === 'object')
    return propertyOf(form, String(key)) ?? (key === 'size' ? { type: 'integer' } : undefined);
  if (form.type !== 'array' && form.type !== 'string') return undefined;
  if (key === 'size' || key === 'length') return { type: 'integer' };
  if (form.type === 'string') return isIndex ? { type: 'string' } : undefined;
  return isIndex || key === 'first' || key === 'last' ? itemsOf(form) : undefined;
}

/** Undefined only if the object is closed and has no such property. */
export function propertyOf(form: JsonSchema, name: string): JsonSchema | undefined {
  const { properties = {}, additionalProperties: others, patternProperties } = form;
  if (Object.hasOwn(properties, name)) return properties[name];
  if (patternProperties) return ANYTHING;
  if (others === false) return undefined;
  return isRecord(others) ? others : ANYTHING;
}

export function itemsOf(form: JsonSchema): JsonSchema {
  return form.prefixItems || !isRecord(form.items) ? ANYTHING : form.items;
}

/** Whether some value of the given shape has a type that is expected. */
export function couldFit(given: JsonSchema, expected: JsonSchema): boolean {
  const [givenForms, expectedForms] = [formsOf(given), formsOf(expected)];
  return givenForms.length === 0 || givenForms.some((from) => expectedForms.some((to) => formsMeet(from, to)));
}

function formsMeet(from: JsonSchema, to: JsonSchema): boolean {
  if (from.type === undefined || to.type === undefined) return true;
  const family = ({ type }: JsonSchema): unknown => (type === 'integer' ? 'number' : type);
  if (family(from) !== family(to)) return false;
  const listsFiles = formsOf(itemsOf(from)).some(({ format }) => format === 'file');
  if (to.format === 'file' && from.type === 'array' && listsFiles) return false;
  if (from.type === 'array') return couldFit(itemsOf(from), itemsOf(to));
  if (from.type !== 'object') return true;
  const hasNeeded = (to.required ?? []).every((name) => propertyOf(from, name) !== undefined);
  const fits = (name: string): boolean =>
    couldFit(propertyOf(from, name) ?? ANYTHING, propertyOf(to, name) ?? ANYTHING);
  return hasNeeded && (from.required ?? []).every(fits);
}

const NOUNS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  object: 'an object',
};

export function describeShape(schema: JsonSchema): string {
  const describe = (form: JsonSchema): string => {
    if (form.format === 'file') return form.type === 'array' ? 'a list of rows' : 'a file';
    if (form.type !== 'array') return NOUNS[String(form.type)] ?? 'anything';
    const items = describeShape(itemsOf(form));
    return items === 'anything' ? 'a list' : `a list (each item ${items})`;
  };
  return [...new Set(formsOf(schema).map(describe))].join(' or ') || 'null';
}
