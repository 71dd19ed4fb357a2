import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../is-record.ts';
import { type Form, formsOf, type Input, type JsonSchema } from '../registry/json-schema.ts';
import { areRows, asTables, isTable } from '../registry/table-parameter.ts';
import { coerce, hasType } from './coerce.ts';
import { type Clock, resolveDate, resolveDateTime } from './dates.ts';
import { nearName, nearOption } from './near-miss.ts';

/** A change made to arguments without asking anyone. For `alias` and `name`, `from` and `to` are names. */
export interface Repair {
  parameter: string;
  kind: string;
  from: unknown;
  to: unknown;
}

export interface Repaired {
  input: Input;
  repairs: Repair[];
  /** Given names that stand for no parameter, or for one already given. They are left out of `input`. */
  unknown: string[];
}

export interface Signature {
  input: JsonSchema;
  aliases?: Record<string, string[]>;
}

type Log = Omit<Repaired, 'input'> & { clock: Clock };

/** Repairs what has exactly one reading, and leaves the rest as it is for validation to refuse. */
export function repairArguments(tool: Signature, raw: Input, clock: Clock): Repaired {
  const log: Log = { clock, repairs: [], unknown: [] };
  const input = repairObject(tool, raw, '', log);
  return { input, repairs: log.repairs, unknown: log.unknown };
}

/** The parameter that a name stands for: itself, by a declared alias, or as a near miss of either. */
export function parameterNamed({ input, aliases = {} }: Signature, name: string): string | undefined {
  const names = Object.keys(input.properties ?? {});
  if (names.includes(name)) return name;
  const known = [...new Set([...names, ...Object.values(aliases).flat()])];
  // Where other names are allowed, one that merely resembles a parameter may be meant as it is.
  const meant = known.includes(name) || input.additionalProperties ? name : nearName(name, known);
  const owners = names.filter((own) => own === meant || (meant && aliasesOf(aliases, own).includes(meant)));
  return owners.length === 1 ? owners[0] : undefined;
}

function aliasesOf(aliases: Signature['aliases'], name: string): string[] {
  return aliases && Object.hasOwn(aliases, name) ? (aliases[name] ?? []) : [];
}

function repairObject(tool: Signature, raw: Input, prefix: string, log: Log): Input {
  const values = rename(tool, raw, prefix, log);
  const properties = new Map(Object.entries(tool.input.properties ?? {}));
  const others = isRecord(tool.input.additionalProperties) ? tool.input.additionalProperties : undefined;
  for (const [name, value] of values) {
    const schema = properties.get(name) ?? others;
    if (!schema) continue;
    if (meansAbsent(value, schema)) {
      log.repairs.push({ parameter: prefix + name, kind: 'absent', from: value, to: null });
      values.delete(name);
    } else values.set(name, repairValue(schema, value, prefix + name, log));
  }
  for (const [name, schema] of properties) {
    if (values.has(name) || !hasUsableDefault(schema)) continue;
    log.repairs.push({ parameter: prefix + name, kind: 'default', from: null, to: schema.default });
    values.set(name, structuredClone(schema.default));
  }
  return Object.fromEntries(values);
}

function rename(tool: Signature, raw: Input, prefix: string, log: Log): Map<string, unknown> {
  const { properties, additionalProperties, patternProperties } = tool.input;
  const isOpen = Boolean(additionalProperties ?? patternProperties ?? !properties);
  const given = Object.entries(raw)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => ({ name, value, meant: parameterNamed(tool, name) ?? (isOpen ? name : undefined) }));
  const values = new Map(given.filter(({ name, meant }) => name === meant).map(({ name, value }) => [name, value]));
  for (const { name, value, meant } of given) {
    if (name === meant || value === null) continue;
    const taken = meant === undefined ? null : (values.get(meant) ?? null);
    if (meant === undefined || (taken !== null && !isDeepStrictEqual(taken, value))) {
      log.unknown.push(prefix + name);
      continue;
    }
    const kind = aliasesOf(tool.aliases, meant).includes(name) ? 'alias' : 'name';
    log.repairs.push({ parameter: prefix + meant, kind, from: name, to: meant });
    values.set(meant, value);
  }
  return values;
}

function repairValue(schema: JsonSchema, given: unknown, parameter: string, log: Log): unknown {
  let value = given;
  const change = (kind: string, to: unknown): void => {
    if (to === undefined || to === value) return;
    log.repairs.push({ parameter, kind, from: value, to });
    value = to;
  };
  const forms = formsOf(schema);
  if (value === null) return value;
  if (!forms.some((form) => fits(value, form))) change('type', soleConversion(value, forms));
  change('type', asTables(schema, value));

  const fitting = forms.filter((form) => fits(value, form));
  const options = fitting.flatMap((form) => optionsOf(form) ?? []);
  if (fitting.every(optionsOf) && !options.includes(value)) change('enum', closestOption(value, options));

  const [form, rival] = fitting;
  if (!form || rival || form.format === 'file') return value;
  if (typeof value === 'string' && form.format === 'date') change('date', resolveDate(value, log.clock));
  if (typeof value === 'string' && form.format === 'date-time') change('date', resolveDateTime(value, log.clock));
  if (isRecord(value)) return repairObject({ input: form }, value, `${parameter}.`, log);
  if (!Array.isArray(value) || form.prefixItems) return value;
  return value.map((item, index) => repairValue(form.items ?? {}, item, `${parameter}.${index}`, log));
}

function fits(value: unknown, form: Form): boolean {
  // A file is still a name at this point, unless it is rows that were written out as JSON.
  if (form.format === 'file' && typeof value === 'string') return !(isTable(form) && /^\s*\[\s*\{/.test(value));
  if (isTable(form) && Array.isArray(value)) return form.type === 'array' && areRows(value);
  return form.type === undefined || hasType(value, form.type);
}

function soleConversion(value: unknown, forms: Form[]): unknown {
  const results = forms.map((form) => coerce(value, form.type ?? '', form)).filter((result) => result !== undefined);
  // One item is as good as a list of that item.
  const scalars = results.filter((result) => !Array.isArray(result));
  const distinct = new Set(scalars.length > 0 ? scalars : results);
  return distinct.size === 1 ? [...distinct][0] : undefined;
}

function optionsOf(form: JsonSchema): unknown[] | undefined {
  return form.enum ?? (form.const === undefined ? undefined : [form.const]);
}

function closestOption(value: unknown, options: unknown[]): unknown {
  if (typeof value === 'object') return undefined;
  const meant = nearOption(String(value), options.map(String));
  return meant === undefined ? undefined : options.find((option) => String(option) === meant);
}

/** Models fill parameters that they mean to omit with null or empty text. */
function meansAbsent(value: unknown, schema: JsonSchema): boolean {
  if (value !== null && value !== '') return false;
  return !formsOf(schema).some((form) => accepts(form, value) && !(value === '' && form.format));
}

function hasUsableDefault(schema: JsonSchema): boolean {
  return schema.default !== undefined && formsOf(schema).some((form) => accepts(form, schema.default));
}

function accepts(form: Form, value: unknown): boolean {
  return fits(value, form) && (optionsOf(form)?.includes(value) ?? true);
}
