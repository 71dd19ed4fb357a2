/**
 * Argument repair on a suite's gold calls, each spoiled in one way at a time. The ways are model-labelled.
 * Usage: tsx tests/bench/repair.bench.ts SUITE_FOLDER
 */
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { repairArguments } from '../../bot/catalog/arguments/repair.ts';
import { validate } from '../../bot/catalog/arguments/validate.ts';
import type { Input, JsonSchema } from '../../bot/catalog/registry/json-schema.ts';
import { isRecord } from '../../bot/is-record.ts';
import { readCases } from '../../bot/workbench/eval/cases.ts';
import { catalogTools } from '../../bot/workbench/eval/eval-command.ts';

const folder = process.argv[2];
if (!folder) {
  console.log('repair: needs the folder of a routing suite whose queries have params.');
  process.exit(0);
}

interface Gold {
  name: string;
  value: unknown;
  schema: JsonSchema;
  required: boolean;
}

/** What takes the place of one parameter. A null schema removes it from the skill. */
interface Spoiled {
  name?: string;
  value?: unknown;
  schema?: JsonSchema | null;
  alias?: string;
  now?: number;
}

type Way = (gold: Gold) => Spoiled | false;

let seed = 1;
function random(below: number): number {
  seed = (seed * 48271) % 2147483647;
  return seed % below;
}

/** Drops, doubles, swaps or replaces one letter, anywhere. */
function typo(text: string): string {
  const places = [...text.matchAll(/[a-z](?=[a-z])|(?<=[a-z])[a-z]/gi)].map(({ index }) => index);
  const at = places[random(places.length)] ?? 0;
  const [before, letter, after] = [text.slice(0, at), text.charAt(at), text.slice(at + 1)];
  const edits = [
    after,
    letter + letter + after,
    after.charAt(0) + letter + after.slice(1),
    String.fromCharCode(97 + random(26)) + after,
  ];
  return before + edits[random(edits.length)];
}

const isOption = ({ value, schema }: Gold) => typeof value === 'string' && schema.enum !== undefined;
const isDay = (value: unknown) => typeof value === 'string' && /^\d{4}-\d\d-\d\d$/.test(value);

const REPAIRABLE: Record<string, Way> = {
  'number as text': ({ value }) => typeof value === 'number' && { value: String(value) },
  'boolean as text': ({ value }) => typeof value === 'boolean' && { value: value ? 'True' : 'False' },
  'digits as number': ({ value }) =>
    typeof value === 'string' && /^[1-9]\d{0,8}$/.test(value) && { value: Number(value) },
  'JSON as text': ({ value }) => (Array.isArray(value) || isRecord(value)) && { value: JSON.stringify(value) },
  'item for list': ({ value }) => Array.isArray(value) && value.length === 1 && { value: value[0] },
  'declared alias': ({ name }) => ({ name: `the_${name}_arg`, alias: `the_${name}_arg` }),
  'name restyled': ({ name }) => ({
    name: name.includes('_') ? name.replace(/_(.)/g, (_, c) => c.toUpperCase()) : name.toUpperCase(),
  }),
  'name mistyped': ({ name }) => name.length >= 5 && { name: typo(name) },
  'option restyled': (gold) => isOption(gold) && { value: String(gold.value).toUpperCase().replaceAll(' ', '_') },
  'default omitted': ({ value, schema }) =>
    value !== undefined && isDeepStrictEqual(value, schema.default) && { value: undefined },
  'null for omitted': ({ value }) => value === undefined && { value: null },
  // At 20:00 UTC two days before, it is already the day before in Tokyo.
  'relative date': ({ value, schema }) =>
    isDay(value) && {
      value: 'tomorrow',
      schema: { ...schema, format: 'date' },
      now: Date.parse(`${value}T20:00Z`) - 2 * 86_400_000,
    },
};

/** These have no right repair, so each must be refused. */
const HOPELESS: Record<string, Way> = {
  'required omitted': ({ required, schema }) => required && schema.default === undefined && { value: undefined },
  'option mistyped': (gold) => isOption(gold) && String(gold.value).length >= 5 && { value: typo(String(gold.value)) },
  'option not offered': (gold) =>
    isOption(gold) &&
    gold.schema.enum?.length !== 1 && {
      schema: { ...gold.schema, enum: gold.schema.enum?.filter((it) => it !== gold.value) },
    },
  'parameter not offered': ({ value }) => value !== undefined && { schema: null },
  'decimal comma': ({ value, schema }) =>
    typeof value === 'number' && schema.type !== undefined && { value: `${Math.trunc(value)},500` },
  'long id': ({ schema }) => schema.type === 'integer' && { value: '123456789012345678' },
};

function outcomeOf(
  input: JsonSchema,
  call: Input,
  gold: Gold,
  spoiled: Spoiled,
): 'restored' | 'refused' | 'wrong' | undefined {
  const { name, value, schema, alias, now = 0 } = { ...gold, ...spoiled };
  const isUnchanged = name === gold.name && isDeepStrictEqual([value, schema], [gold.value, gold.schema]);
  if (isUnchanged || (name !== gold.name && gold.value === undefined)) return undefined;
  const { [gold.name]: _schema, ...others } = input.properties ?? {};
  const { [gold.name]: _value, ...rest } = call;
  const required = input.required?.filter((it) => schema || it !== gold.name);
  const tool = {
    input: { ...input, required, properties: schema ? { ...others, [gold.name]: schema } : others },
    aliases: alias ? { [gold.name]: [alias] } : undefined,
  };
  const repaired = repairArguments(tool, { ...rest, [name]: value }, { timezone: 'Asia/Tokyo', now });
  if (repaired.unknown.length > 0 || validate(tool.input, repaired.input).length > 0) return 'refused';
  return isSameCall(input, repaired.input, call) ? 'restored' : 'wrong';
}

/** Equal, but for defaults in place of what the gold call omits. */
function isSameCall(schema: JsonSchema | undefined, got: unknown, want: unknown): boolean {
  if (want === undefined) return got === undefined || isDeepStrictEqual(got, schema?.default);
  if (Array.isArray(got) && Array.isArray(want)) {
    return got.length === want.length && got.every((item, at) => isSameCall(schema?.items, item, want[at]));
  }
  if (!isRecord(got) || !isRecord(want)) return got === want;
  return Object.keys({ ...got, ...want }).every((key) => isSameCall(schema?.properties?.[key], got[key], want[key]));
}

const tools = new Map((await catalogTools(join(folder, 'skills.json'))).map((tool) => [tool.id, tool]));
const cases = await readCases(join(folder, 'dev.jsonl'), new Set(tools.keys()));
const calls = cases.flatMap(({ skills, params }) => {
  const input = tools.get(skills[0] ?? '')?.input;
  const call = Object.fromEntries(
    Object.entries(params ?? {}).flatMap(([name, [first]]) => (first === null ? [] : [[name, first]])),
  );
  const isDeclared = Object.keys(call).every((name) => input?.properties?.[name]);
  return input && params && isDeclared && validate(input, call).length === 0 ? [{ input, call }] : [];
});
console.log(`${calls.length} gold calls that are valid under their own schema`);

for (const ways of [REPAIRABLE, HOPELESS]) {
  const total = { restored: 0, refused: 0, wrong: 0 };
  const rows = Object.entries(ways).map(([label, way]) => {
    const row = { restored: 0, refused: 0, wrong: 0 };
    for (const { input, call } of calls) {
      for (const [name, schema] of Object.entries(input.properties ?? {})) {
        const gold = { name, schema, value: call[name], required: input.required?.includes(name) ?? false };
        const spoiled = way(gold);
        const outcome = spoiled && outcomeOf(input, call, gold, spoiled);
        if (!outcome) continue;
        row[outcome] += 1;
        total[outcome] += 1;
        if (outcome === 'wrong') console.log(`wrong, ${label}: ${JSON.stringify({ gold, spoiled })}`);
      }
    }
    return [label, row];
  });
  console.table({ ...Object.fromEntries(rows), total });
}
