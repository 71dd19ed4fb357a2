import { read as readWorkbook } from '@e965/xlsx';
import { attach, runSkill } from 'skillhand/testing';
import { describe, expect, test } from 'vitest';
import chart from '../../../skills/data/data_chart/skill.ts';
import clean from '../../../skills/data/data_clean/skill.ts';
import query from '../../../skills/data/data_query/skill.ts';
import stats from '../../../skills/data/data_stats/skill.ts';

const csv = (rows: string) => attach('a.csv', rows.replaceAll('|', '\n'));
const run = (rows: string, options = {}) => runSkill(stats, { table: csv(rows), ...options });
const sum = async (rows: string, options = {}) => (await run(rows, options)).data.columns.at(-1)?.sum;
const asks = (words: RegExp) => ({ code: 422, message: expect.stringMatching(words) });

describe('tables that stand one below another', () => {
  const two = 'item,n|A,10|B,20|||Returns|item,n|A,1|B,2';

  test.each([
    [two, 7],
    ['item,n,m|A,10,1|B,20,2||reason,count,cost|Broken,1,5', 5],
    ['item,city,n|A,X,10|B,Y,20|C,Z,5||Returns|reason,count|Broken,1', 7],
  ])('are asked about: %s', async (rows, line) => {
    expect(await run(rows)).toMatchObject(asks(new RegExp(`header_row=1 or header_row=${line}.*stacked=join`)));
  });

  test('each answer settles it', async () => {
    const first = await run(two, { header_row: 1 });
    expect([first.data.rows, first.data.columns[1]?.sum]).toEqual([2, 30]);
    expect(first.message).toContain('Did not read the table at line 7');
    expect(await sum(two, { header_row: 7 })).toBe(3);
    expect((await run(two, { stacked: 'join' })).data).toMatchObject({ rows: 4, columns: [{}, { sum: 33 }] });
  });

  test('a header that only repeats is a new page, and is named', async () => {
    const { data, message } = await run('item,n|A,10||item,n|B,20');
    expect([data.rows, message]).toEqual([2, expect.stringContaining('1 repeated header at line 4')]);
  });
});

test.each([
  ['line,n|A,500|B,300|Total revenue,800|C,200|D,100|Total costs,300|Net profit,500', 1100],
  ['line,n|A,500|B,300|Total in,800|C,200|D,100|Total out,300|Left over,500', 1100],
  ['line,n|Revenue,1000|Rent,300|Wages,400|Net income,300', 1700],
])('a row that is worked out by subtraction is asked about: %s', async (rows, without) => {
  expect(await run(rows)).toMatchObject(asks(/looks worked out from other rows.*totals=keep/));
  expect(await sum(rows, { totals: 'skip' })).toBe(without);
  expect((await run(rows, { totals: 'keep' })).data.rows).toBe(rows.split('|').length - 1);
});

test('a profit among unrelated figures is data', async () => {
  expect(await sum('metric,n|Revenue,1000|Staff,12|Net profit,300')).toBe(1312);
});

test("a total's label does not keep a column from being dates", async () => {
  const { data } = await run('day,n,by|2026-01-05,1,|2026-01-06,2,|2026-01-07,4,|Total,7,Ann|Checked: yes');
  expect(data).toMatchObject({ rows: 3, columns: [{ type: 'date' }, { sum: 7 }, {}] });
});

test.each([
  ['a,n|x,1.2万|y,8000|z,0.5亿', 50_020_000],
  ['a;n|x;1.234,50 €|y;250,00- €', 984.5],
  [`a,n|${Array.from({ length: 3000 }, (_, at) => `x,${at + 1}.5万`).join('|')}|y,7`, 45_030_000_007],
])('amounts with 万, or with a sign before their currency, are numbers (%#)', async (rows, total) => {
  expect(await sum(rows)).toBe(total);
});

test('durations say how to add them up, and then count once', async () => {
  const rows = 'depot,worked|A,37:30:00|B,8:15|C,-0:15:00|Total,45:30:00';
  expect((await run(rows)).message).toContain('durations=hours');
  expect((await run(rows, { durations: 'hours' })).message).toContain('Totals: worked 45.5 h.');
  expect(await sum(rows, { durations: 'minutes' })).toBe(2730);
  expect((await run('shop,opens|A,09:00|B,10:30')).message).not.toContain('durations');
});

describe('percentages', () => {
  const table = csv('Price,Disc|200,7.5%|100,10%');
  const ask = (sql: string, more = {}) =>
    runSkill(query, { tables: [table], sql: `select ${sql} as n from t1`, ...more });

  test.each(['sum(Price*(1-Disc))', 'sum(t1."Disc" * Price)', 'sum(Price * (1 - coalesce(disc, 0)))'])(
    '%s is asked about',
    async (sql) => expect(await ask(sql)).toMatchObject(asks(/Disc holds percentages.*percent=fraction/)),
  );

  test.each([
    ['sum(Price*(1-Disc))', { percent: 'fraction' }, 275, '0.07'],
    ['sum(Price*(1-Disc/100))', {}, 275, '7'],
    ['sum(Price*Disc)', { percent: 'points' }, 2500, '7'],
    ['max(Disc)', {}, 10, '7'],
  ])('%s with %j is answered, and the reply says what 7%% is', async (sql, more, n, held) => {
    const { data, message } = await ask(sql, more);
    expect([data.preview, message]).toEqual([[{ n }], expect.stringContaining(`In Disc, 7% is ${held}.`)]);
  });

  test('stay percentages in a workbook', async () => {
    const { data, read } = await runSkill(clean, { table, format: 'xlsx' });
    const [sheet] = Object.values(readWorkbook(await read(data.file)).Sheets);
    expect(sheet?.B2).toMatchObject({ v: 0.075, w: '7.5%' });
  });
});

test.each([
  ['Feb-26|Dec-25|Jan-26', 'Dec-25|Jan-26|Feb-26'],
  ['Q1 2026|Q4 2025|Q2 2026', 'Q4 2025|Q1 2026|Q2 2026'],
  ['Dec 22|Dec 29|Jan 05', 'Dec 22|Dec 29|Jan 05'],
])('%s is charted in the order of time', async (given, order) => {
  const table = csv(
    `when,n|${given
      .split('|')
      .map((label, at) => `${label},${at + 1}`)
      .join('|')}`,
  );
  const { data } = await runSkill(chart, { table, x: 'when', y: 'n' });
  expect(data.values.map(({ when }) => when).join('|')).toBe(order);
});
