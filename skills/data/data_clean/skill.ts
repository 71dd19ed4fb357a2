import { defineSkill, z } from 'skillhand/skill';
import { inDatabase, tableFile, tableResult, WRITES, writeOptions } from '../_shared/options.ts';
import { TABLE, TABLE_CHINESE } from '../_shared/table-words.ts';

const input = z.object({
  table: tableFile('The table to clean.'),
  duplicates: z.enum(['keep', 'remove']).default('keep').describe('Whether rows that repeat exactly are removed.'),
  drop_missing: z.array(z.string()).default([]).describe('Removes the rows that lack a value in these columns.'),
  fill_missing: z.record(z.string(), z.string()).default({}).describe('A value for the empty cells of each column.'),
  ...writeOptions,
});

const output = tableResult.extend({ duplicates: z.int().describe('Rows that repeat an earlier one, kept or not.') });

export type Input = z.output<typeof input>;
export type Output = z.input<typeof output>;

export default defineSkill({
  ...WRITES,
  version: '1.0.0',
  display_name: 'Clean a table',
  description:
    'Turns a messy CSV, Excel or JSON table into a tidy CSV or XLSX: one header, no title, empty or totals rows, ' +
    'trimmed text, plain numbers and ISO dates. Can fill or drop missing values. 清洗表格：规范数字和日期，处理空行与缺失值。',
  not_for: 'Combining files (data_merge) or adding columns from another (data_enrich). 不用于合并多个文件。',
  keywords: [
    ...['clean data', 'clean csv', 'tidy', 'messy spreadsheet', 'normalise', 'normalize', 'fill missing', 'blank rows'],
    ...['convert to csv', 'convert to xlsx', '清洗', '清理数据', '整理表格', '空行', '填充缺失值'],
  ],
  patterns: [
    String.raw`\b(?:clean|tidy|normali[sz]e)(?: up)? ${TABLE}(?<! files?)(?:.*\b(?<duplicates>remove) (?:the |any )?duplicate(?:s| rows))?`,
    String.raw`\b(?:convert|turn) (?:${TABLE}|this|it) (?:to|into) (?:an? )?(?<format>csv|xlsx|excel)\b`,
    String.raw`(?:${TABLE_CHINESE}\s*)?转换?[成为]\s*(?<format>csv|xlsx|excel)`,
    `(?:清洗|清理|整理).{0,8}?${TABLE_CHINESE}`,
  ],
  examples: [
    'clean up this csv',
    'tidy this spreadsheet and remove duplicates',
    'convert this json to xlsx',
    '清洗一下这份数据',
    '整理这个表格，把空的数量填成0',
  ],
  runbook:
    'The other data skills read messy files themselves, so call this only when the user wants the cleaned file. ' +
    'Two equal rows may be two real sales: remove duplicates only when asked.',
  input,
  output,
  aliases: { table: ['file', 'data', 'csv'], drop_missing: ['required'], fill_missing: ['fill'], format: ['to'] },
  effect: 'none',
  ...inDatabase(async () => (await import('./clean.ts')).clean),
});
