import { defineSkill, z } from 'skillhand/skill';
import { inDatabase, tableFile, tableResult, WRITES, writeOptions } from '../_shared/options.ts';
import { TABLE, TABLE_CHINESE } from '../_shared/table-words.ts';

const input = z.object({
  tables: z.array(tableFile('A table to merge.')).min(1).max(20).describe('One table is only de-duplicated.'),
  key: z.array(z.string()).default([]).describe('The columns that make two rows the same. Default: all of them.'),
  keep: z.enum(['first', 'last', 'all']).default('first').describe('Which of the same rows to keep.'),
  ...writeOptions,
});

const output = tableResult.extend({ duplicates: z.int().describe('The rows that were removed.') });

export type Input = z.output<typeof input>;
export type Output = z.input<typeof output>;

const DEDUPE = '(?:de-?dup(?:e|licate)|(?:remove|drop) (?:the )?duplicate(?:s| rows))';
const KEY = String.raw`(?: (?:by|on) (?!this\b)(?<key>[\w-]+))?`;

export default defineSkill({
  ...WRITES,
  version: '1.0.0',
  display_name: 'Merge tables',
  description:
    'Stacks CSV, Excel or JSON tables into one, lining up columns by name, and removes duplicate rows, whole or by ' +
    'a key. Also de-duplicates one table. 合并多个表格并去除重复行。',
  not_for: 'Adding columns from another table by a key (data_enrich), or merging code or PDFs. 不用于按键关联补充列。',
  keywords: [
    ...['merge csv', 'merge spreadsheets', 'combine tables', 'concatenate', 'append rows', 'stack', 'duplicates'],
    ...['dedupe', 'deduplicate', '合并表格', '去重', '重复行', '拼接'],
  ],
  patterns: [
    String.raw`\b(?:merge|combine|stack|concatenate) ${TABLE}(?:.*? ${DEDUPE}${KEY})?`,
    String.raw`^(?:please )?${DEDUPE}\b(?: (?:from |in )?${TABLE})?${KEY}`,
    `合并.{0,8}?${TABLE_CHINESE}(?:并去重)?`,
    `${TABLE_CHINESE}(?:按照?(?<key>.+?)去重|.{0,6}(?:合并|去重))`,
  ],
  examples: [
    'merge these csv files',
    'combine these spreadsheets and remove duplicates by order_id',
    'remove duplicates from this table',
    '合并这几个表格并去重',
    '把这份数据按订单号去重',
  ],
  runbook: 'List the oldest file first, and set keep=last if newer rows should win. keep=all only stacks the tables.',
  limits: `${WRITES.limits} The limits are for up to 20 files together.`,
  input,
  output,
  aliases: { tables: ['table', 'files', 'file'], key: ['by', 'on', 'keys'] },
  effect: 'none',
  timeout_ms: 240_000,
  ...inDatabase(async () => (await import('./merge.ts')).merge),
});
