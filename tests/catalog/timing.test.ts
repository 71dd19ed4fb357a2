import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lastDueTime, nextTimes, readTiming } from '../../bot/catalog/config/timing.ts';
import { UsageError } from '../../bot/errors.ts';

test.each([
  ['0 9 * * 1', '0 9 * * 1'],
  [' 0  9 * JAN,jul MON–FRI', '0 9 * 1,7 1,2,3,4,5'],
  ['0 9 * * 7', '0 9 * * 0'],
  ['0 9 1,15 * *', '0 9 1,15 * *'],
  ['weekdays 09:00', '0 9 * * 1,2,3,4,5'],
  ['Every Monday at 9am', '0 9 * * 1'],
  ['tues, thurs and sat 12:30am', '30 0 * * 2,4,6'],
  ['daily 12pm', '0 12 * * *'],
  ['every 15 minutes', '*/15 * * * *'],
  ['every 24 hours', '0 0 * * *'],
])('"%s" is read as %s', (typed, cron) => {
  expect(readTiming(typed)).toBe(cron);
});

test.each([
  ['* * * * *', /at least 5 minutes/],
  ['0,58 0,23 * * *', /at least 5 minutes/],
  ['0 9 1 * 1', /not both/],
  ['0 9 31 2 *', /never comes/],
  ['0 0 9 * * 1', /cannot read/],
  ['0 9 L * *', /cannot read/],
  ['daily 9', /cannot read/],
  ['daily 25:00', /not valid.*hour/],
  ['every 7 hours', /divides 24/],
])('"%s" is refused with the reason', (typed, reason) => {
  expect(() => readTiming(typed)).toThrow(reason);
});

test('any text is either refused, or read as a stable expression whose runs are five minutes apart', () => {
  const field = fc.constantFrom('*', '*', '0', '3', '7', '59', '1-5', '*/2', '*/7', '*/0', '5/5', '0,30', 'mon', '-');
  const word = fc.constantFrom('every', 'day', 'at', 'mon', 'and', '9am', '0', '10:61', '08:15', 'hours', 'minutes');
  const words = fc.oneof(fc.array(field, { minLength: 5, maxLength: 5 }), fc.array(word), fc.array(fc.string()));
  const check = (parts: string[]) => {
    let cron: string;
    try {
      cron = readTiming(parts.join(' '));
    } catch (error) {
      return void expect(error).toBeInstanceOf(UsageError);
    }
    expect(readTiming(cron)).toBe(cron);
    const times = nextTimes({ cron, timezone: 'UTC' }, 0, 12);
    expect(Math.min(...times.slice(1).map((time, index) => time - (times[index] ?? 0)))).toBeGreaterThan(299_999);
  };
  fc.assert(fc.property(words, check), { seed: 7, numRuns: 300 });
});

test.each([
  ['keeps its local hour', '0 9 * * *', '2027-03-13', ['03-13T14:00', '03-14T13:00']],
  ['in the hour that is skipped runs as the clocks change', '30 2 * * *', '2027-03-14', ['03-14T07:00', '03-15T06:30']],
  ['in the hour that comes twice runs once', '30 1 * * *', '2027-11-07', ['11-07T05:30', '11-08T06:30']],
])('across daylight saving, a daily time %s', (_, cron, from, expected) => {
  const timing = { cron, timezone: 'America/New_York' };
  const times = nextTimes(timing, Date.parse(from), 2);
  expect(times.map((time) => new Date(time).toISOString().slice(5, 16))).toEqual(expected);
  for (const lateMs of [0, 400, 7_200_000])
    expect(times.map((time) => lastDueTime(timing, time + lateMs))).toEqual(times);
});
