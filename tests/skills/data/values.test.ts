import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDate } from '../../../skills/data/_shared/dates.ts';
import { readNumber } from '../../../skills/data/_shared/numbers.ts';

const seeded = { seed: 1, numRuns: 300 };

test.each([
  ['en-US', 'USD', 'point'],
  ['en-IN', 'INR', 'point'],
  ['de-CH', 'CHF', 'point'],
  ['zh-CN', 'CNY', 'point'],
  ['de-DE', 'EUR', 'comma'],
  ['fr-FR', 'EUR', 'comma'],
  ['pt-BR', 'BRL', 'comma'],
] as const)('any amount written for %s reads back to the cent', (locale, currency, mark) => {
  const { format } = new Intl.NumberFormat(locale, { style: 'currency', currency, currencySign: 'accounting' });
  const readsBack = (cents: number) => {
    expect(readNumber(format(cents / 100))?.[mark]).toBe((cents / 100).toFixed(2));
  };
  fc.assert(fc.property(fc.integer(), readsBack), seeded);
});

test.each([
  ['en-GB', 'short', 'dmy'],
  ['en-US', 'short', 'mdy'],
  ['de-DE', 'medium', 'dmy'],
  ['en-US', 'long', 'dmy'],
  ['en-GB', 'medium', 'mdy'],
  ['zh-CN', 'long', 'dmy'],
] as const)('any day written for %s in the %s style reads back', (locale, dateStyle, order) => {
  const { format } = new Intl.DateTimeFormat(locale, { dateStyle, timeZone: 'UTC' });
  const days = fc.date({ min: new Date('1950-01-01'), max: new Date('2029-12-31'), noInvalidDate: true });
  const readsBack = (day: Date) => {
    expect(readDate(format(day))?.[order]).toBe(day.toISOString().slice(0, 10));
  };
  fc.assert(fc.property(days, readsBack), seeded);
});

test.each(['1,23,4', '10.0.0.1', '12-15', '5k', '555 0100', '2026-02-30', '1.2.10', 'Infinity'])(
  '%s is neither a number nor a date',
  (text) => {
    expect([readNumber(text), readDate(text)]).toEqual([undefined, undefined]);
  },
);
