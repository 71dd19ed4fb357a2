/** What one step's arguments become: references, parameters with defaults, and parameters that must be given. */
import { isDeepStrictEqual } from 'node:util';
import { fileArity, type Input, type JsonSchema } from '../../catalog/registry/json-schema.ts';
import { RESERVED } from '../../catalog/templates/compile-template.ts';
import { asText } from '../../catalog/templates/expressions.ts';
import type { FileParameter, FileStep } from '../../catalog/templates/file-schema.ts';
import { declarationOf } from '../../catalog/templates/parameters.ts';
import { hasExpressions } from '../../catalog/templates/parse-text.ts';
import type { Step } from '../../engine/record/run.ts';
import { holdsSealed, isSealed } from '../../engine/secrets/sealed.ts';
import { isRecord } from '../../is-record.ts';
import { filesIn, isFileRef } from '../../store/files/run-files.ts';
import {
  isDistinctive,
  isProse,
  namesColumn,
  type Referred,
  referenceTo,
  wasTyped,
  withReferences,
} from './origins.ts';

export interface Draft {
  parameters: Parameter[];
  steps: FileStep[];
}

type Parameter = Omit<FileParameter, 'type'> & Partial<Pick<FileParameter, 'type'>>;

/** One step's arguments, as they are being saved. */
interface Saving {
  draft: Draft;
  /** The value that each parameter stands for. */
  values: Map<string, unknown>;
  step: string;
  earlier: Step[];
  /** What the model referred to, as expressions. */
  referred: Referred[];
  /** It wrote the call before it had seen any result. */
  isPlanned: boolean;
  /** What the requester typed, if a model wrote the arguments. */
  request?: string;
}

export function saveInput(
  saving: Saving,
  input: Input,
  names: string[],
  { properties = {}, required = [] }: JsonSchema,
): Input {
  const save = (name: string): unknown =>
    savedPart(saving, name, input[name], properties[name] ?? {}, required.includes(name)) ??
    parameterFor(saving, name, input[name], {
      ...declarationOf(properties[name] ?? {}, input[name]),
      default: input[name],
    });
  return Object.fromEntries(names.filter((name) => input[name] !== null).map((name) => [name, save(name)]));
}

/** Undefined for a value that is the same whenever the template runs, and so can be a default. */
function savedPart(saving: Saving, key: string, value: unknown, schema: JsonSchema, required: boolean): unknown {
  const { earlier, request } = saving;
  const asked = (more: Partial<Parameter>): string =>
    parameterFor(saving, key, value, { ...declarationOf(schema, value), required: required || undefined, ...more });
  if (isSealed(value)) return asked({ type: undefined, required: true, sensitive: true });
  if (typeof value === 'string' && holdsSealed(value)) return asked({ required: true });

  const isModels = request !== undefined && !wasTyped(value, request) && !schema.enum && !namesColumn(value, earlier);
  const flow = flowInto(saving, key, value, isModels);
  if (flow) return flow;

  const isGiven = (it: unknown): boolean => isFileRef(it) && !referenceTo(it, earlier);
  const isRows = fileArity(schema) === 'one' && filesIn(value).length === 0;
  const isAllGiven = Array.isArray(value) && value.length > 0 && value.every(isGiven);
  if (isGiven(value) || isAllGiven || (isRows && isModels)) return asked({ required: true });
  if (isModels && isProse(key, value)) {
    // A result is the same without its title, but not without its text.
    const isNeeded = required || !/(title|caption)$/.test(key);
    return asked({
      required: isNeeded || undefined,
      description: 'A model worded this for the saved run. Give your own.',
    });
  }
  return savedParts(saving, key, value, schema);
}

/** The expression for a value that came out of earlier steps: by a reference, as a file, or copied by the model. */
function flowInto(
  { earlier, referred, isPlanned }: Saving,
  key: string,
  value: unknown,
  isModels: boolean,
): string | undefined {
  const isCopy = isFileRef(value) || (isModels && isDistinctive(value));
  const exact = referred.find((it) => isDeepStrictEqual(it.value, value) || (isModels && asText(it.value) === value));
  const path = exact?.path ?? (isCopy ? referenceTo(value, earlier) : undefined);
  if (path) return `{{ ${path} }}`;
  // Words around a reference may say what the result was, unless they were written before there was one.
  return isModels && typeof value === 'string' && (isPlanned || !isProse(key, value))
    ? withReferences(value, referred)
    : undefined;
}

/** A list or a map is kept whole unless some part of it cannot be. */
function savedParts(saving: Saving, key: string, value: unknown, schema: JsonSchema): unknown {
  if (!Array.isArray(value) && !isRecord(value)) return undefined;
  const entries = Object.entries(value).map(([name, item]) => {
    const [own, shape] = Array.isArray(value) ? [key, schema.items] : [name, schema.properties?.[name]];
    return { name, own, item, saved: savedPart(saving, own, item, shape ?? {}, true) };
  });
  if (entries.every(({ saved }) => saved === undefined)) return undefined;
  const parts = entries.map(({ name, own, item, saved }) => {
    const looksWritten = saved === undefined && hasExpressions(JSON.stringify(item));
    return [
      name,
      looksWritten ? parameterFor(saving, own, item, { ...declarationOf({}, item), default: item }) : (saved ?? item),
    ];
  });
  return Array.isArray(value) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
}

/** One file is one parameter, and so is one value under one name. */
function parameterFor(
  { draft, values, step }: Saving,
  key: string,
  value: unknown,
  fields: Omit<Parameter, 'name'>,
): string {
  const base = /^[A-Za-z][\w-]{0,29}$/.test(key) && !RESERVED.has(key) ? key : 'value';
  const same = [...values].find(
    ([name, known]) => isDeepStrictEqual(known, value) && (name === base || isFileRef(value)),
  );
  if (same) return `{{ ${same[0]} }}`;
  let name = values.has(base) ? `${step.slice(0, 29)}_${base}` : base;
  for (let count = 2; values.has(name); count++) name = `${base}_${count}`;
  values.set(name, value);
  draft.parameters.push({ name, ...fields });
  return `{{ ${name} }}`;
}
