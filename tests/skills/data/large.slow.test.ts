import fc from 'fast-check';
import { attach, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import clean from '../../../skills/data/data_clean/skill.ts';
import enrich from '../../../skills/data/data_enrich/skill.ts';
import merge from '../../../skills/data/data_merge/skill.ts';
import query from '../../../skills/data/data_query/skill.ts';
import stats from '../../../skills/data/data_stats/skill.ts';

const ROWS = 4500;
const range = (length: number) => Array.from({ length }, (_, at) => at);
const amounts = fc.sample(fc.integer({ min: -2e9, max: 2e9 }), { seed: 1, numRuns: ROWS }).map((cents) => cents / 100);
const moment = (at: number) => new Date(Date.UTC(2020, 0, 1) + at * 49_999_000);
const money = (locale: string, currency: string) =>
  new Intl.NumberFormat(locale, { style: 'currency', currency, currencySign: 'accounting' }).format;
const fullWidth = (text: string) => text.replace(/[\d.]/g, (one) => String.fromCharCode(one.charCodeAt(0) + 0xfee0));

const COLUMNS: Record<string, (amount: number, at: number) => string> = {
  plain: String,
  dollars: money('en-US', 'USD'),
  rupees: money('en-IN', 'INR'),
  euros: money('de-DE', 'EUR'),
  french: money('fr-FR', 'EUR'),
  swiss: money('de-CH', 'CHF'),
  gaps: (amount, at) => ['n.a.', ' ', '-', '#N/A'][at % 50] ?? ` ${amount} `,
  both_marks: (amount, at) => amount.toFixed(2).replace('.', at % 2 ? ',' : '.'),
  exponents: (amount, at) => (amount / 10 ** (at % 9)).toExponential(4),
  fractions: (_, at) => `${at % 3 ? '' : '-'}.${at}%`,
  wide: (amount) => fullWidth(String(amount)),
  serial_date: (_, at) => (45_000 + at / 7).toFixed(4),
  iso: (_, at) =>
    moment(at)
      .toISOString()
      .slice(0, at % 3 ? 19 : 16)
      .replace('T', ' '),
  zoned: (_, at) => moment(at).toISOString().replace('Z', '+05:30'),
  american: (_, at) => moment(at).toLocaleString('en-US', { timeZone: 'UTC' }),
  named: (_, at) => ` ${moment(at * 2).toLocaleDateString('en-GB', { dateStyle: 'long', timeZone: 'UTC' })}`,
  text: (_, at) =>
    [` a${at}`, `b${at}\u00a0`, `e\u0301${at}x`, `'=c${at}`, `名\u200b字${at}号`, ' ', `x;"${at}`][at % 7] ?? '',
  mostly_plain: (_, at) =>
    at % 100 < 90 ? `k${at}` : `${['=', ' ', 'x,', 'é ', "'-"][at % 5]}k${at}${at % 3 ? '' : ' '}`,
  plain_text: (_, at) => `order ${at}x`,
  ids: (_, at) => String(at).padStart(6, '0'),
};

async function cleaned(rows: string[][]) {
  const lines = [Object.keys(COLUMNS), ...rows].map((row) =>
    row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(),
  );
  const { data, message, read } = await runSkill(clean, { table: attach('a.csv', lines.join('\n')) });
  expect(message).not.toMatch(/read as text|could have/);
  return String(await read(data.file))
    .split('\n')
    .slice(1, -1);
}

test('a column of many values, which is read by its forms, gives what it gives value by value', async () => {
  const rows = amounts.map((amount, at) => Object.values(COLUMNS).map((write) => write(amount, at)));
  const inParts: string[] = [];
  for (const start of [0, 1500, 3000]) inParts.push(...(await cleaned(rows.slice(start, start + 1500))));
  const whole = await cleaned(rows);
  expect(whole).toHaveLength(ROWS);
  for (const [at, line] of whole.entries()) expect(line).toBe(inParts[at]);
});

test.each([
  ['about 5', /"about 5" in column n \(line 4003 of a.csv\) is not a number/],
  ['€7.50', /"€7.50" in column n \(line 4003.*another unit/],
  ['1,200,9', /line 4003 has 4 values/],
])('one %s far down a column of many values is found, on its line', async (stray, cause) => {
  const rows = range(ROWS).map((at) => `${at === 9 ? '"two\nlines"' : 'a'},${at === 4000 ? stray : `$${at}.25`}`);
  expect((await runSkill(stats, { table: attach('a.csv', `item,n\n${rows.join('\n')}`) })).message).toMatch(cause);
});

test('rows keep their order through every skill, past the size at which DuckDB works in parallel', async () => {
  const ids = range(300_000).map((at) => (at * 7919) % 300_007);
  const rows = ids.map((id, at) => `${id},${at === 250_000 ? '"two\nlines"' : ` k${id % 50}`}`);
  const table = attach('a.csv', `n,kind\n${rows.join('\n')}\n${rows[0]}`);
  const lookup = attach('b.csv', 'kind,name\nk1,One');
  for (const [skill, input, expected] of [
    [clean, { table, duplicates: 'remove' }, ids],
    [merge, { tables: [table, table], keep: 'all' }, [...ids, 0, ...ids, 0]],
    [enrich, { table, lookup }, [...ids, 0]],
    [query, { tables: [table], sql: 'FROM t1' }, [...ids, 0]],
  ] as const) {
    const { data, read } = await runSkill(skill as typeof clean, input);
    const written = String(await read(data.file)).match(/^\d+/gm);
    expect(written?.join() === expected.join()).toBe(true);
  }
});

test('a join that would write past the limit is refused before it writes', async () => {
  const table = attach('a.csv', `key\n${'a\n'.repeat(1000)}`);
  const lookup = attach('b.csv', `key,text\na,${'x'.repeat(200_000)}`);
  expect((await runSkill(enrich, { table, lookup })).code).toBe(413);
});
