import { defineSkill, z } from 'skillhand/skill';
import { filterOption, inDatabase, READS, readOptions, tableFile } from '../_shared/options.ts';
import { TABLE } from '../_shared/table-words.ts';

const input = z.object({
  table: tableFile('The table to summarise.'),
  filter: filterOption,
  ...readOptions.shape,
});

const column = z.object({
  name: z.string(),
  type: z.enum(['number', 'date', 'text']),
  missing: z.int(),
  sum: z.number().optional(),
  mean: z.number().optional(),
  median: z.number().optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  values: z.string().optional().describe('The span of its dates, its commonest texts, or the unit of its numbers.'),
});

const output = z.object({ rows: z.int(), columns: z.array(column) });

export type Input = z.output<typeof input>;
export type Output = z.input<typeof output>;
export type ColumnSummary = z.input<typeof column>;

export default defineSkill({
  ...READS,
  version: '1.0.0',
  display_name: 'Table statistics',
  description:
    'Summarises a CSV, Excel or JSON table: its rows, column names and types, missing values, and the sum, mean, ' +
    'median, minimum and maximum of each number column. 统计表格的行数、列名、缺失值、总和与平均值。',
  not_for: 'Totals per group, rankings or joins (data_query), or pictures (data_chart). 不用于分组汇总或画图。',
  keywords: [
    ...['statistics', 'stats', 'summarise csv', 'summarize spreadsheet', 'describe table', 'profile', 'average'],
    ...['mean', 'median', 'missing values', 'columns', 'excel', '统计', '概况', '平均值', '缺失值', '表格', '数据分析'],
  ],
  patterns: [
    String.raw`^(?:summari[sz]e|(?:(?:give|show) me )?(?:a )?summary of|describe|profile|analy[sz]e|(?:(?:give|show) me )?stat(?:istic)?s (?:for|of|on)) ${TABLE}(?<!files?)(?:,? (?:only for|for|where|only) (?!me\b|us\b)(?<filter>.+?))?[.?!]?$`,
    String.raw`^which columns have missing values\??$`,

    '\\b(?:summari[sz]e|summary of|describe|profile|analy[sz]e|stat(?:istic)?s (?:for|of|on)) ' +
      '(?:\\w+ ){0,3}?(?:\\S+\\.)?(?:csv|tsv|xlsx|jsonl?|excel|spreadsheet|sheet|table|data(?: ?set)?)\\b' +
      '(?:,? (?:only for|for|where|only) (?!me\\b|us\\b)(?<filter>.+?)[.?!]?$)?',
    '^(?:show |give me |get )?(?:the |some )?(?:summary )?stat(?:istic)?s[.?!]?$',
    '(?:统计|分析|总结|概括).{0,8}(?:表格|数据|这个表|这张表|csv|excel)',
  ],
  examples: [
    'summarise this csv',
    'what is the total and average revenue in this spreadsheet?',
    'which columns have missing values?',
    '统计一下这个表格',
    '这份数据的平均收入是多少',
  ],
  runbook: "Call it first when you need a table's column names or values. To narrow an earlier answer, set filter.",
  input,
  output,
  aliases: { table: ['file', 'data', 'csv'], filter: ['where', 'only'] },
  effect: 'none',
  max_files: 0,
  ...inDatabase(async () => (await import('./summarise.ts')).summarise),
});
