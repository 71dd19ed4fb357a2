import { attach, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import stats from '../../../skills/data/data_stats/skill.ts';

const run = (rows: string, options = {}) =>
  runSkill(stats, { table: attach('a.csv', rows.replaceAll('|', '\n')), ...options });

test.each([
  ['sections and their total', 'item,n|Rent,10|Power,5|Total fixed,15|Food,4|Total variable,4|Total expenses,19', 19],
  ['totals named after their group', 'region,city,n|East,A,1|East,B,2|East Total,,3|West,C,5|West Total,,5', 8],
  ['a total in the second column', 'region,city,n|East,A,1|East,B,2|East,Total,3|West,C,5', 8],
  ['a total on top', 'item,n|Total costs,15|Rent,10|Power,5', 15],
  ['a rounded total', 'item,n|a,1.004|b,2.004|Total spend,3.01', 3.008],
  ['Chinese subtotals', '地区,收入|上海,1|杭州,2|华东小计,3|北京,4|合计,7', 7],
  ['a name with the word in it, above a total', 'firm,n|Shell,9|BP,8|Total Energies,7|Eni,6|Total oil,30', 30],
  ['a total with no label', 'item,n|a,1|b,2|c,4|,7', 7],
  ['a row that only lacks its label', 'item,n|a,1|b,2|,3', 6],
  ['a total in Russian', 'Статья,Сумма|Аренда,100|Вода,20|Итого,120', 120],
  ["pandas' margin", 'region,n|A,100|B,20|All,120', 120],
  ['an average below the total', 'item,n|a,10|b,20|Total,30|Average,15', 30],
  ['a rating called Average', 'rating,n|Good,10|Poor,20|Average,15', 45],
  ['a lump sum', 'item,n|a,1|b,2|Lump sum,50', 53],
  ['a customer who comes again', 'firm,n|A,1|B,3|Total Wine,90|C,1|Total Wine,80', 175],
])('with %s, each amount counts once', async (_, rows, sum) => {
  expect((await run(rows)).data.columns.at(-1)?.sum).toBe(sum);
});

test('a row that looks like a total but does not add up is asked about, and either answer settles it', async () => {
  const rows = 'item,n|Rent,10|Power,5|Total costs,18';
  expect(await run(rows)).toMatchObject({
    code: 422,
    message: expect.stringMatching(/"Total costs" \(line 4.*totals=skip/),
  });
  expect((await run(rows, { totals: 'skip' })).data.columns[1]?.sum).toBe(15);
  expect((await run(rows, { totals: 'keep' })).data.columns[1]?.sum).toBe(33);
});

test('a total of only the last few rows is asked about', async () => {
  const { code, message } = await run('line,n|Revenue,1000|Rent,300|Wages,400|Total expenses,700');
  expect([code, message]).toEqual([422, expect.stringContaining('"Total expenses" (line 5')]);
});

test('percentages are averaged, and never totalled', async () => {
  const { data, message } = await run('item,share,n|a,20%,1|b,30%,2');
  expect(data.columns[1]).toEqual({
    name: 'share',
    type: 'number',
    missing: 0,
    mean: 25,
    median: 25,
    min: 20,
    max: 30,
    values: 'in %',
  });
  expect(message).toContain('Totals: n 3.');
});
