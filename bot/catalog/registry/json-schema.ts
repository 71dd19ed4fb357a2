import { isRecord } from '../../is-record.ts';

/** The parts of JSON Schema that Skillhand reads. Validation honours all of the standard. */
export interface JsonSchema {
  type?: string | string[];
  /** `file` marks an object that stands for a stored file. */
  format?: string;
  title?: string;
  description?: string;
  default?: unknown;
  enum?: unknown[];
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  anyOf?: JsonSchema[];
  additionalProperties?: boolean | JsonSchema;
  [keyword: string]: unknown;
}

/** The arguments of a call, by parameter name. */
export type Input = Record<string, unknown>;

/** Whether a parameter takes one file, a list of files, or neither. */
export function fileArity(schema: JsonSchema | undefined): 'one' | 'many' | undefined {
  if (schema?.format === 'file') return 'one';
  return schema?.items?.format === 'file' ? 'many' : undefined;
}

export type Form = JsonSchema & { type?: string };

/** The alternatives that a schema allows, each with at most one type. */
export function formsOf({ anyOf, oneOf, ...common }: JsonSchema): Form[] {
  const union = anyOf ?? oneOf;
  if (Array.isArray(union)) return union.flatMap((member) => formsOf({ ...common, ...member }));
  return [common.type].flat().map((type) => ({ ...common, type }));
}

// Only these keywords hold schemas. A `default` or an `enum` that looks like one is data.
const HOLDS_SCHEMAS = /^(items|prefixItems|additionalProperties|anyOf|oneOf|allOf|not|if|then|else)$/;
const HOLDS_NAMED_SCHEMAS = /^(properties|patternProperties|\$defs|definitions)$/;

/** A copy in which each schema directly inside has been changed. */
export function mapSubschemas(schema: JsonSchema, change: (inner: JsonSchema) => JsonSchema): JsonSchema {
  const each = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(each) : isRecord(value) ? change(value) : value;
  const within = (keyword: string, value: unknown): unknown => {
    if (HOLDS_SCHEMAS.test(keyword)) return each(value);
    if (!HOLDS_NAMED_SCHEMAS.test(keyword) || !isRecord(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, each(inner)]));
  };
  return Object.fromEntries(Object.entries(schema).map(([keyword, value]) => [keyword, within(keyword, value)]));
}

/** A copy in which each parameter that is absent has its default. */
export function withDefaults({ properties = {} }: JsonSchema, given: Input): Input {
  const absent = Object.entries(properties).filter(
    ([name, it]) => given[name] === undefined && it.default !== undefined,
  );
  return { ...given, ...Object.fromEntries(absent.map(([name, it]) => [name, structuredClone(it.default)])) };
}
