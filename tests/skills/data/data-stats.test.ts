import { attach, attachFile, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import stats from '../../../skills/data/data_stats/skill.ts';

const orders = attach(
  'orders.csv',
  'date,Team,amount\n2026-06-30,Research and Development,0.1\n2026-07-01,Sales,0.2\n2026-07-31,Sales,\n2026-08-01,Ops,0.4\n',
);

test('gives exact figures, and names the columns for a follow-up', async () => {
  const { data, message } = await runSkill(stats, { table: orders });
  expect(data.rows).toBe(4);
  expect(data.columns).toMatchObject([
    { name: 'date', type: 'date', values: '2026-06-30 to 2026-08-01' },
    { name: 'Team', type: 'text', missing: 0 },
    { name: 'amount', type: 'number', missing: 1, sum: 0.7, median: 0.2, min: 0.1, max: 0.4 },
  ]);
  expect(data.columns[2]?.mean).toBeCloseTo(0.7 / 3, 12);
  expect(message).toMatch(/4 rows.*date, Team, amount.*amount 0\.7\./);
});

test('reads the shipped sample with nothing to remark on', async () => {
  const { message } = await runSkill(stats, { table: attachFile('samples/sales.csv') });
  expect(message).toMatch(/144 rows.*revenue 643,939\.24\.$/);
});

test.each([
  ['team = sales', 2],
  ['Sales', 2],
  ['team = Ops, Sales and amount > 0.2', 1],
  ['team = Research and Development and amount <= 0.1', 1],
  ['team != sales', 2],
  ['date = 2026-07', 2],
  ['date <= 2026-07', 3],
])('the filter "%s" keeps %i rows', async (filter, rows) => {
  expect((await runSkill(stats, { table: orders, filter })).data.rows).toBe(rows);
});

test.each([
  ['region = East', 400, 'Its columns are: date, Team, amount'],
  ['team = Legal', 422, 'No row'],
  ['amount > lots', 400, 'holds numbers'],
])('the filter "%s" is refused with its cause', async (filter, code, cause) => {
  expect(await runSkill(stats, { table: orders, filter })).toMatchObject({
    code,
    message: expect.stringContaining(cause),
  });
});

test('gives no sum over stray text until told to skip it', async () => {
  const table = attach('a.csv', 'item,n\na,1\nb,about 5\nc,2\n');
  const { data, message } = await runSkill(stats, { table });
  expect(data.columns[1]?.sum).toBeUndefined();
  expect(message).toMatch(/"about 5".*line 3.*non_numbers=skip/);
  expect((await runSkill(stats, { table, non_numbers: 'skip' })).data.columns[1]).toMatchObject({ sum: 3, missing: 1 });
});

test('an open date order is named but stops no sum, while an open decimal mark does', async () => {
  const dated = await runSkill(stats, { table: attach('a.csv', 'date,n\n03/04/2026,5\n') });
  expect(dated.message).toMatch(/Totals: n 5\..*03\/04\/2026/);
  expect((await runSkill(stats, { table: attach('a.csv', 'item;n\na;1.234\n') })).code).toBe(422);
});

test('an empty column, and a table with no rows, are summarised too', async () => {
  const { data } = await runSkill(stats, { table: attach('a.csv', 'n,note\n1,\n') });
  expect(data.columns[1]).toEqual({ name: 'note', type: 'text', missing: 1 });
  expect((await runSkill(stats, { table: attach('a.csv', 'n,note\n') })).data.rows).toBe(0);
});
