import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../is-record.ts';
import { formsOf, type JsonSchema } from '../registry/json-schema.ts';

export interface Mismatch {
  field: string;
  change: string;
}

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'];
/** Whether one of these allows all that another does cannot be worked out, so any change counts. */
const EXACT_RULES = 'pattern format multipleOf allOf not if then else dependentRequired dependentSchemas'.split(' ');

/**
 * Where a value that fits `given` might not fit `expected`. Old input must fit the new schema, and new output the
 * old one. `field` starts with `input` or `output`. Both must be `withoutRefs`.
 */
export function mismatches(given: JsonSchema, expected: JsonSchema, field: string): Mismatch[] {
  const choices = formsOf(expected);
  const found = formsOf(given).flatMap((alternative) => {
    const attempts = choices.map((choice) => compare(alternative, choice, field));
    return attempts.sort((a, b) => a.length - b.length)[0] ?? [];
  });
  return [...new Map(found.map((mismatch) => [JSON.stringify(mismatch), mismatch])).values()];
}

/** Puts each local `$ref`'s target in its place. One that leads back into itself is followed once. */
export function withoutRefs(root: JsonSchema): JsonSchema {
  function inline(node: unknown, open: string[]): unknown {
    if (Array.isArray(node)) return node.map((item) => inline(item, open));
    if (!isRecord(node)) return node;
    const { $ref, $defs: _, ...rest } = node;
    const own = Object.fromEntries(Object.entries(rest).map(([key, item]) => [key, inline(item, open)]));
    if (typeof $ref !== 'string' || open.includes($ref)) return own;
    const names = $ref.split('/').slice(1);
    const target = names.reduce<unknown>(
      (at, name) => Object(at)[name.replaceAll('~1', '/').replaceAll('~0', '~')],
      root,
    );
    return { ...Object(inline(target, [...open, $ref])), ...own };
  }
  return inline(root, ['#']) as JsonSchema;
}

function compare(given: JsonSchema, expected: JsonSchema, field: string): Mismatch[] {
  const isWidening = given.type === 'integer' && expected.type === 'number';
  if (expected.type && given.type !== expected.type && !isWidening) return [{ field, change: 'has changed its type' }];

  const found = brokenRules(given, expected).map((rule) => ({ field, change: `has changed its ${rule}` }));
  if (isRecord(expected.items)) found.push(...mismatches(given.items ?? {}, expected.items, `${field}[]`));
  if (isRecord(given.additionalProperties) && isRecord(expected.additionalProperties)) {
    found.push(...mismatches(given.additionalProperties, expected.additionalProperties, `${field}.*`));
  }
  return [...found, ...compareProperties(given, expected, field)];
}

function brokenRules(given: JsonSchema, expected: JsonSchema): string[] {
  const has = (rule: string): boolean => expected[rule] !== undefined;
  const allowed = valuesOf(expected);
  const isAllowed = (value: unknown): boolean => allowed?.some((each) => isDeepStrictEqual(each, value)) ?? true;
  return [
    ...(allowed && !valuesOf(given)?.every(isAllowed) ? ['allowed values'] : []),
    ...LOWER_BOUNDS.filter(has).filter((rule) => !(Number(given[rule]) >= Number(expected[rule]))),
    ...UPPER_BOUNDS.filter(has).filter((rule) => !(Number(given[rule]) <= Number(expected[rule]))),
    ...EXACT_RULES.filter(has).filter((rule) => !isDeepStrictEqual(given[rule], expected[rule])),
  ];
}

function valuesOf(schema: JsonSchema): unknown[] | undefined {
  return 'const' in schema ? [schema.const] : schema.enum;
}

function compareProperties(given: JsonSchema, expected: JsonSchema, parent: string): Mismatch[] {
  const isInput = parent.startsWith('input');
  const names = new Set([
    ...Object.keys({ ...given.properties, ...expected.properties }),
    ...(expected.required ?? []),
  ]);
  return [...names].flatMap((name) => {
    const field = `${parent}.${name}`;
    const [from, to] = [given.properties?.[name], expected.properties?.[name]];
    const [older, newer] = isInput ? [from, to] : [to, from];
    if (older && !newer) return [{ field, change: 'has been removed' }];
    if (expected.required?.includes(name) && !given.required?.includes(name)) {
      return [{ field, change: isInput ? 'has become required' : 'has become optional' }];
    }
    return from && to ? mismatches(from, to, field) : [];
  });
}
