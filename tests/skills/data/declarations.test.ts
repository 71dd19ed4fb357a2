import { attach, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import chart from '../../../skills/data/data_chart/skill.ts';
import clean from '../../../skills/data/data_clean/skill.ts';
import enrich from '../../../skills/data/data_enrich/skill.ts';
import merge from '../../../skills/data/data_merge/skill.ts';
import query from '../../../skills/data/data_query/skill.ts';
import stats from '../../../skills/data/data_stats/skill.ts';

const skills = { chart, clean, enrich, merge, query, stats };

/** Each skill whose patterns match, with the parameters that they fill. */
function matches(text: string) {
  const found = Object.entries(skills).flatMap(([name, { patterns = [] }]) => {
    const match = patterns.map((pattern) => new RegExp(pattern, 'i').exec(text)).find(Boolean);
    return match ? [[name, { ...match.groups }]] : [];
  });
  return Object.fromEntries(found);
}

test.each([
  ['chart revenue by region', { chart: { y: 'revenue', x: 'region' } }],
  ['pie chart of units by product', { chart: { type: 'pie', y: 'units', x: 'product' } }],
  ['Can you chart total revenue by region for me?', { chart: { y: 'revenue', x: 'region' } }],
  [
    'plot average revenue by product for Q3',
    { chart: { aggregate: 'average', y: 'revenue', x: 'product', filter: 'Q3' } },
  ],
  ['line chart of revenue by month and region', { chart: { type: 'line', y: 'revenue', x: 'month', group: 'region' } }],
  ['chart revenue by region in sales.csv', { chart: { y: 'revenue', x: 'region' } }],
  ['chart revenue by region as a pie chart', { chart: { type: 'pie', y: 'revenue', x: 'region' } }],
  ['show units by quarter as a bar chart', { chart: { type: 'bar', y: 'units', x: 'quarter' } }],
  ['show me monthly revenue as a line chart', { chart: { type: 'line', y: 'revenue', x: 'month' } }],
  ['plot quarterly units', { chart: { y: 'units', x: 'quarter' } }],
  ['average revenue per quarter', { chart: { aggregate: 'average', y: 'revenue', x: 'quarter' } }],
  ['which product sold the most units?', { chart: { y: 'units', x: 'product' } }],
  ['convert this to excel', { clean: { format: 'excel' } }],
  ['把这个表格转成 Excel', { clean: { format: 'Excel' } }],
  ['convert this to webp', {}],
  ['按地区画出收入图表', { chart: { x: '地区', y: '收入' } }],
  ['画出各产品的销量饼图', { chart: { x: '产品', y: '销量', type: '饼' } }],
  ['chart it by product', { chart: { x: 'product' } }],
  ['summarise costs.ods', { stats: {} }],
  ['summarise this csv', { stats: {} }],
  ['summarize sales.csv where quarter = Q3', { stats: { filter: 'quarter = Q3' } }],
  ['统计一下这个表格', { stats: {} }],
  ['run select * from t1', { query: { sql: 'select * from t1' } }],
  ['tidy this spreadsheet and remove duplicates', { clean: { duplicates: 'remove' } }],
  ['combine these spreadsheets and remove duplicates by order_id', { merge: { key: 'order_id' } }],
  ['enrich sales.csv with products.csv on product', { enrich: { key: 'product' } }],
  ['summarise this thread', {}],
  ['merge the pull request', {}],
])('with no model, "%s" selects %j', (text, expected) => {
  expect(matches(text)).toEqual(expected);
});

test.each(Object.entries(skills))('%s refuses an oversized file without fetching it', async (_, skill) => {
  // A copy of an attachment has no bytes behind it, so any fetch would fail.
  const table = { ...attach('big.csv', ''), size: 101e6 };
  const result = await runSkill(skill as never, { table, lookup: table, tables: [table], sql: 'FROM t1' });
  expect(result).toMatchObject({ code: 413, message: expect.stringContaining('the limit is 100 MB') });
});
