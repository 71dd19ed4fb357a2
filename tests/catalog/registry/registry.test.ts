import { expect, test } from 'vitest';
import { Registry } from '../../../bot/catalog/registry/registry.ts';
import { toManifest } from '../../../bot/catalog/registry/to-manifest.ts';

const base = {
  version: '1.0.0',
  description: 'A test.',
  effect: 'none',
  input: { type: 'object', properties: { table: { type: 'string' }, sheet: { type: 'string' } } },
  output: { type: 'object' },
};
const skill = (name, version, isDefault = false) => ({
  manifest: toManifest('data', name, { ...base, version }),
  isDefault,
  lacks: [],
});
const original = new Registry([
  skill('data_stats', '1.2.0'),
  skill('data_stats', '2.0.0', true),
  skill('data_stats', '1.10.0'),
  skill('data_stats', '2.1.0'),
  skill('data_chart', '1.0.0', true),
]);
const { skills, problems } = JSON.parse(JSON.stringify(original));
const registry = new Registry(skills, problems);

test.each([
  ['', '2.0.0'],
  ['@1.2.0', '1.2.0'],
  ['@^1', '1.10.0'],
  ['@^2', '2.0.0'],
  ['@^3', undefined],
  ['@banana', undefined],
])('after a trip through JSON, data.data_stats%s resolves to %s', (range, version) => {
  expect(registry.resolve(`data.data_stats${range}`)?.manifest.version).toBe(version);
});

test('defaults has each skill once, and versions has the highest first', () => {
  expect(registry.defaults().map(({ manifest }) => manifest.name)).toEqual(['data_stats', 'data_chart']);
  const versions = registry.versions('data.data_stats').map(({ manifest }) => manifest.version);
  expect(versions).toEqual(['2.1.0', '2.0.0', '1.10.0', '1.2.0']);
});

test('a typo or a missing domain finds the skill, and an unrelated id finds none', () => {
  for (const typo of ['data.data_stat', 'data_stats', 'tables.data_stats@^1']) {
    expect(registry.nearest(typo)[0]).toBe('data.data_stats');
  }
  expect(registry.nearest('ops.deploy')).toEqual([]);
});

test('a manifest grants nothing by default, and is named after its folder', () => {
  expect(toManifest('data', 'data_stats', base)).toMatchObject({
    id: 'data.data_stats',
    display_name: 'Data stats',
    idempotent: false,
    uses: { secrets: [], env: [], iam: [], network: 'none' },
  });
});

const withProperty = (schema) => ({ input: { type: 'object', properties: { a: schema } } });

test.each([
  ['version', { version: 'v1.0.0' }, '1.0.0'],
  ['effect', { effect: undefined }, 'none, reversible, irreversible'],
  ['efect', { effect: undefined, efect: 'none' }, 'nearest is effect'],
  ['uses.secret', { uses: { secret: [] } }, 'nearest is secrets'],
  ['timeout_ms', { timeout_ms: 900_000 }, '840000'],
  ['uses.network', { uses: { secrets: ['TOKEN'] } }, 'internet or vpc'],
  ['uses.network', { uses: { iam: [{ actions: ['s3:GetObject'], resources: ['*'] }] } }, 'internet or vpc'],
  ['uses.env', { uses: { env: ['SLACK_BOT_TOKEN'] } }, 'belongs to the bot'],
  ['uses.secrets', { uses: { secrets: ['OPENAI_API_KEY'], network: 'internet' } }, 'belongs to the bot'],
  ['aliases', { aliases: { tabel: ['file'] } }, 'table, sheet'],
  ['aliases.table', { aliases: { table: ['sheet'] } }, 'already stands for sheet'],
  ['destinations', { destinations: ['url'] }, 'not a parameter'],
  ['sensitive', { sensitive: ['password'] }, 'not a parameter'],
  ['no_effect_when', { no_effect_when: { method: ['GET'] } }, 'not a parameter'],
  ['no_effect_when', { no_effect_when: {} }, 'is empty'],
  ['patterns.1', { patterns: ['fine', '(open'] }, 'Unterminated group'],
  ['patterns.0', { patterns: ['of (?<tabel>\\w+)'] }, '"tabel" is not a parameter'],
  ['input', { input: { type: 'string' } }, 'type: object'],
  ['input.properties.a.type', withProperty({ type: 'text' }), 'string'],
  ['input', withProperty({ $ref: '#/nowhere' }), 'nowhere'],
  ['fallback', { fallback: 'data.stats' }, 'itself'],
])('a bad %s is refused with its fix: %j', (field, change, fix) => {
  const expected = expect.objectContaining({ field, fix: expect.stringContaining(fix) });
  expect(() => toManifest('data', 'stats', { ...base, ...change })).toThrow(expected);
});

test('a folder name that cannot be part of an id is refused', () => {
  expect(() => toManifest('data', 'Data-Stats', base)).toThrow('Rename the folder');
});
