import { defineSkill, z } from 'skillhand/skill';
import { inDatabase, tableFile, tableResult, WRITES, writeOptions } from '../_shared/options.ts';

const input = z.object({
  table: tableFile('The table whose rows get more columns.'),
  lookup: tableFile('The table to look the values up in.'),
  key: z.string().optional().describe('The column to match on. Default: the one that both tables have.'),
  lookup_key: z.string().optional().describe("The lookup's matching column, if it has another name."),
  columns: z.array(z.string()).default([]).describe("The lookup's columns to add. Default: all."),
  lookup_sheet: z.string().optional().describe("The lookup's sheet, if it is a workbook."),
  ...writeOptions,
});

const output = tableResult.extend({ matched: z.int(), unmatched: z.int() });

export type Input = z.output<typeof input>;
export type Output = z.input<typeof output>;

export default defineSkill({
  ...WRITES,
  version: '1.0.0',
  display_name: 'Look up and add columns',
  description:
    'Adds columns to a table by looking up each row in a second table, like VLOOKUP or a left join. Every row is ' +
    'kept, and those without a match are reported. 按关键列从另一张表查找并补充列，类似 VLOOKUP。',
  not_for: 'Stacking rows (data_merge), or joins on several columns or with totals (data_query). 不用于上下拼接表格。',
  keywords: [
    ...['enrich', 'vlookup', 'xlookup', 'lookup table', 'left join', 'add columns', 'match rows'],
    ...['匹配', '补充列', '查找表', '对照表', '关联表格'],
  ],
  patterns: [
    '\\b(?:enrich|[vx]lookup)\\b(?:.*\\b(?:on|by) (?<key>[\\w-]+)[.!]?$)?',
    '\\bjoin (?:these |the |both )?(?:two )?(?:csv )?(?:csv|file|spreadsheet|table)s (?:on|by) (?<key>[\\w-]+)[.!]?$',
    '按照?(?<key>.+?)(?:匹配|关联).{0,8}表',
  ],
  examples: [
    'enrich sales.csv with products.csv on product',
    'vlookup the category for each order from the second file',
    'join these two tables on sku',
    '按产品匹配这两张表',
    '用对照表给订单补充类别列',
  ],
  runbook: 'The lookup must have one row for each key. Keys match exactly, or else in any letter case.',
  limits: `${WRITES.limits} The size limit is for both files together.`,
  input,
  output,
  aliases: { table: ['file', 'left'], lookup: ['reference', 'right'], key: ['on', 'by'], columns: ['add'] },
  effect: 'none',
  ...inDatabase(async () => (await import('./enrich.ts')).enrich),
});
