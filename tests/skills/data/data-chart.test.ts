import sharp from 'sharp';
import { attach, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import chart from '../../../skills/data/data_chart/skill.ts';
import { chartSpec } from '../../../skills/data/data_chart/spec.ts';

const table = attach(
  'sales.csv',
  'date,Region,revenue\n2026-01-15,East,0.1\n2026-01-20,East,0.2\n2026-01-21,West,5\n2026-07-03,West,7\n2026-07-04,North,-1\n',
);

test('adds up each category exactly, largest first, and draws a slide-sized PNG', async () => {
  const { data, message, read } = await runSkill(chart, { table, x: 'REGIONS', y: '收入' });
  expect(data.values).toEqual([
    { Region: 'West', revenue: 12 },
    { Region: 'East', revenue: 0.3 },
    { Region: 'North', revenue: -1 },
  ]);
  expect(message).toMatch(/West is highest at 12.*date, Region, revenue/);
  expect(await sharp(await read(data.chart)).metadata()).toMatchObject({ format: 'png', width: 1920, height: 1080 });
});

test('groups dates into periods and rows into series, after the filter', async () => {
  const input = { table, x: 'quarter', y: 'revenue', group: 'region', aggregate: 'average', filter: 'revenue > 0' };
  expect((await runSkill(chart, input)).data.values).toEqual([
    { date: '2026 Q1', Region: 'East', 'average revenue': 0.15 },
    { date: '2026 Q1', Region: 'West', 'average revenue': 5 },
    { date: '2026 Q3', Region: 'West', 'average revenue': 7 },
  ]);
});

test('a pie of many categories folds the smallest into one slice and loses nothing', async () => {
  const rows = Array.from({ length: 12 }, (_, at) => `<team> & '${at}',${at + 1}`);
  const { data } = await runSkill(chart, { table: attach('a.csv', `team,n\n${rows.join('\n')}`), type: 'pie' });
  expect(data.values).toHaveLength(8);
  expect(data.values.at(-1)).toEqual({ team: 'Other (5)', n: 15 });
});

test('Chinese labels are drawn as their own characters, not as the same empty boxes', async () => {
  const draw = async (label: string) => {
    const { data, read } = await runSkill(chart, { table: attach('a.csv', `地区,收入\n${label},5\n`) });
    return read(data.chart);
  };
  expect((await draw('华东')).equals(await draw('西南'))).toBe(false);
});

test.each([
  [{ x: 'city', y: 'revenue' }, 400, 'Its columns are: date, Region, revenue'],
  [{ x: 'date', y: 'region' }, 422, 'holds no numbers'],
  [{ x: 'region', y: 'revenue', type: 'pie' }, 422, '"North" is -1'],
  [{ x: 'date', table: attach('a.csv', 'date,n\n03/04/2026,1\n') }, 422, 'date_order'],
])('%j is refused with its cause', async (input, code, cause) => {
  expect(await runSkill(chart, { table, ...input })).toMatchObject({ code, message: expect.stringContaining(cause) });
});

test.each([
  ['order_id,region,revenue,margin\nA1,East,10,20%\nA2,West,4,30%\nA3,East,5,50%', { region: 'East', revenue: 15 }],
  ['OrderID,invoice,team,hours,error_rate\n001,I-7,Ops,1,0.5\n002,I-8,Ops,2,0.1', { team: 'Ops', hours: 3 }],
  ['订单号,日期,金额\nA1,2026-01-15,3\nA2,2026-01-15,4', { 日期: '2026-01-15', 金额: 7 }],
  ['id,region,margin\n1,East,20%\n2,East,50%', { region: 'East', 'average margin': 35 }],
])('left to choose, it neither groups by an id nor adds up a percentage: %j', async (csv, first) => {
  expect((await runSkill(chart, { table: attach('a.csv', csv) })).data.values[0]).toEqual(first);
});

test('a bare quarter goes by the dates, and says so, unless the table names its own quarters', async () => {
  const input = { x: 'region', y: 'revenue', filter: 'Q3' };
  const byDate = await runSkill(chart, { table, ...input });
  expect(byDate.data.values.map((row) => row.revenue)).toEqual([7, -1]);
  expect(byDate.message).toContain('Took Q3 as July to September');

  const financial = attach('a.csv', 'date,period,region,revenue\n2026-01-15,Q3,East,1\n2026-07-15,Q1,West,2');
  expect((await runSkill(chart, { table: financial, ...input })).data.values).toEqual([{ region: 'East', revenue: 1 }]);
});

test('a no-break space makes no new category, and spellings that look alike are named', async () => {
  const csv = 'city,n\nNew York,4\nNew\u00a0York,2\nNEW YORK,1';
  const { data, message } = await runSkill(chart, { table: attach('a.csv', csv) });
  expect(data.values.map((row) => row.n)).toEqual([6, 1]);
  expect(message).toContain('both "New York" and "NEW YORK"');
});

test.each([
  [
    [1_743_183, 1_650_450],
    ['1.74M', '1.65M'],
  ],
  [
    [1_000_001, 1_000_002],
    ['1,000,001', '1,000,002'],
  ],
  [
    [25_000, 90_000, 25_000],
    ['25K', '90K', '25K'],
  ],
])('values that differ get labels that differ, and no longer than that takes: %j', (values, labels) => {
  const points = values.map((value, at) => ({ label: `c${at}`, value }));
  const { data } = chartSpec({ shape: 'bar', title: '', subtitle: '', points, isSequence: false });
  expect(data).toMatchObject({ values: labels.map((text) => ({ text })) });
});

test.each([
  ['地区,销售额\n东,1\n东,3', { 地区: '东', 'average 销售额': 2 }],
  ['地区,平均销售额\n东,1\n西,0', { 地区: '东', 平均销售额: 1 }],
])('平均销售额 is an average unless it names a column: %j', async (csv, first) => {
  const { data } = await runSkill(chart, { table: attach('a.csv', csv), x: '地区', y: '平均销售额' });
  expect(data.values[0]).toEqual(first);
});
