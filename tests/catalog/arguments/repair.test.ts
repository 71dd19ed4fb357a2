import fc from 'fast-check';
import { expect, test } from 'vitest';
import { repairArguments } from '../../../bot/catalog/arguments/repair.ts';

// A Thursday in UTC, and already Friday in Tokyo.
const clock = { timezone: 'Asia/Tokyo', now: Date.parse('2026-03-05T20:00:00Z') };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const repaired = (schema, value, at = clock) =>
  repairArguments({ input: object({ v: schema }) }, { v: value }, at).input.v;

const number = { type: 'number' };
const text = { type: 'string' };
const list = (items) => ({ type: 'array', items });
const oneOf = (...options) => ({ type: 'string', enum: options });
const date = { type: 'string', format: 'date' };
const time = { type: 'string', format: 'date-time' };

test.each([
  [number, ' 5 ', 5],
  [number, '-0.25', -0.25],
  [number, '1,000,000', 1_000_000],
  [{ type: 'integer' }, ['5.0'], 5],
  [{ anyOf: [number, { type: 'null' }] }, '5', 5],
  [{ type: 'boolean' }, 'No', false],
  [text, 42, '42'],
  [list(text), 'a', ['a']],
  [list(text), 'a,b', ['a', 'b']],
  [list(number), '1, 2.5, 300', [1, 2.5, 300]],
  [oneOf('1h', '1d'), '1D', '1d'],
  [list(number), '["1", 2]', [1, 2]],
  [list(text), '[123456789012345678]', ['123456789012345678']],
  [list(oneOf('sum', 'mean')), 'Sum, mean', ['sum', 'mean']],
  [object({ limit: number }), '{"Limit": "3"}', { limit: 3 }],
  [oneOf('prod-eu', 'prod-us'), 'PROD_EU', 'prod-eu'],
  [date, 'today', '2026-03-06'],
  [date, '明天', '2026-03-07'],
  [date, '2 weeks ago', '2026-02-20'],
  [date, 'next Monday', '2026-03-09'],
  [date, 'March 5th, 2027', '2027-03-05'],
  [time, 'tomorrow at 3pm', '2026-03-07T06:00:00Z'],
  [time, '2026-04-01T00:30', '2026-03-31T15:30:00Z'],
  [time, 'in an hour', '2026-03-05T21:00:00Z'],
])('under %j, %j becomes %j', (schema, given, meant) => {
  expect(repaired(schema, given)).toEqual(meant);
});

test.each([
  [number, '007'],
  [number, '123456789012345678'],
  [number, '1,5'],
  [number, '1,500'],
  [number, '0x10'],
  [number, '1e999'],
  [number, '5 kg'],
  [number, true],
  [{ type: 'integer' }, '2.5'],
  [{ type: 'boolean' }, 'maybe'],
  [text, '007'],
  [text, 1.1],
  [text, 2 ** 60],
  [list(text), 'Paris, France'],
  [list(number), '1,5'],
  [list(number), '1,5, 2,5'],
  [list({ type: 'integer' }), '1,500, 2,500'],
  [list(text), '$1,500'],
  [list(text), 'sum(a,b)'],
  [list(text), '"a","b"'],
  [{ type: 'integer' }, '25.000'],
  [oneOf('1h', '1d', '1M'), '1m'],
  [oneOf('kB', 'MB'), 'Mb'],
  [oneOf('XL', 'XXXL'), 'XXXXL'],
  [{ type: ['string', 'number'] }, '5'],
  [oneOf('prod-eu', 'prod-us'), 'prod'],
  [oneOf('prod-eu', 'staging'), 'prod-us'],
  [oneOf('us-east-1'), 'us-east-2'],
  [oneOf('https'), 'http'],
  [oneOf('contract', 'invoice'), 'contact'],
  [oneOf('trial', 'paid'), 'trail'],
  [oneOf('celsius', 'fahrenheit'), 'celcius'],
  [oneOf('Iraq', 'Ireland', 'Zambia'), 'Iceland'],
  [oneOf('active'), 'inactive'],
  [oneOf('MB', 'Mb'), 'mb'],
  [oneOf('A'), 'A-'],
  [oneOf('12'), '1-2'],
  [oneOf('删除全部文件夹'), '删除全部文件'],
  [date, '03/04/2026'],
  [date, 'Friday'],
  [date, 'next Saturday'],
  [date, '2026/02/30'],
  [time, 'tomorrow'],
  [time, 'tomorrow at 3'],
  [time, '2026-04-01T00:30:00+02:00'],
  [text, 'tomorrow'],
])('under %j, %j has no single reading and is left alone', (schema, given) => {
  expect(repaired(schema, given)).toEqual(given);
});

test('a time that a change of clocks skips or repeats is left alone', () => {
  const york = { ...clock, timezone: 'America/New_York' };
  expect(repaired(time, '2026-03-08 02:30', york)).toBe('2026-03-08 02:30');
  expect(repaired(time, '2026-11-01 01:30', york)).toBe('2026-11-01 01:30');
  expect(repaired(time, '2026-03-08 03:30', york)).toBe('2026-03-08T07:30:00Z');
});

test('aliases, near names, nulls and defaults are repaired, each is recorded, and the original is untouched', () => {
  const input = object({ group_by: text, column: text, limit: { ...number, default: 10 }, title: text });
  const raw = Object.freeze({ by: 'region', colunm: 'revenue', limit: null });
  const result = repairArguments({ input, aliases: { group_by: ['by'] } }, raw, clock);
  expect(result.input).toEqual({ group_by: 'region', column: 'revenue', limit: 10 });
  expect(result.repairs.map(({ parameter, kind }) => `${parameter} ${kind}`)).toEqual([
    'group_by alias',
    'column name',
    'limit absent',
    'limit default',
  ]);
});

test.each(['user_ip', 'date', 'mode', 'ylabel', 'min_price', 'line2', 'constructor', '__proto__'])(
  '%s is no near miss',
  (name) => {
    const input = object({ user_id: text, xlabel: text, max_price: text, line1: text, data: text, model: text });
    expect(repairArguments({ input }, { [name]: 'x' }, clock)).toEqual({ input: {}, repairs: [], unknown: [name] });
  },
);

test('a parameter given twice with different values is reported', () => {
  const tool = { input: object({ limit: number }), aliases: { limit: ['top'] } };
  expect(repairArguments(tool, { top: 1, limit: 2 }, clock)).toMatchObject({ input: { limit: 2 }, unknown: ['top'] });
});

test('free-form keys and a null that the schema allows are kept', () => {
  const headers = { type: 'object', additionalProperties: text };
  expect(repaired(headers, { 'X-Count': 5 })).toEqual({ 'X-Count': '5' });
  expect(repaired({ type: ['string', 'null'] }, null)).toBeNull();
});

test('a whole number in text keeps every digit, whether or not it is converted', () => {
  const property = fc.property(fc.stringMatching(/^[0-9]{1,22}$/), (digits) => {
    expect(String(repaired(number, digits))).toBe(digits);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
