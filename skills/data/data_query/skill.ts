import { defineSkill, z } from 'skillhand/skill';
import { inDatabase, tableFile, tableResult, WRITES, writeOptions } from '../_shared/options.ts';
import { TABLE } from '../_shared/table-words.ts';

const input = z.object({
  tables: z.array(tableFile('A table to query.')).min(1).max(10).describe('The files that the SQL reads.'),
  sql: z.string().min(1).max(20_000).describe('One DuckDB SELECT. The tables are t1, t2, ... in the order given.'),
  percent: z.enum(['points', 'fraction']).optional().describe('Whether the SQL sees 7% as 7, the default, or as 0.07.'),
  ...writeOptions,
});

const output = tableResult.extend({ sql: z.string() });

export type Input = z.output<typeof input>;
export type Output = z.input<typeof output>;

export default defineSkill({
  ...WRITES,
  version: '1.0.0',
  display_name: 'SQL over tables',
  description:
    'Answers a question about attached CSV, Excel or JSON tables with one SQL query: totals per group, top N, ' +
    'filters, comparisons and joins. Returns the rows and the SQL. 用 SQL 查询、筛选、分组汇总或关联上传的表格。',
  not_for: 'A live database (db_query), a picture (data_chart), or an overview (data_stats). 不用于线上数据库或画图。',
  keywords: [
    ...['sql', 'query csv', 'query spreadsheet', 'select', 'group by', 'join', 'top', 'rank', 'filter rows', 'pivot'],
    ...['total per', 'how many rows', '查询表格', '筛选', '分组汇总', '排名', '前十', '关联'],
  ],
  patterns: [
    `(?:^|(?:^(?:query|run (?:this )?(?:sql|query)(?: on)?|sql)(?: ${TABLE})?)?[:：\`]|\\b(?:run|query|sql)\\s)\\s*(?<sql>(?:select\\s|with\\s+\\S+\\s+as\\s*\\()[^\`]*?\\bfrom\\s[^\`]+)`,
  ],
  examples: [
    'which three products brought in the most revenue in this spreadsheet?',
    'run select region, sum(revenue) from sales group by region',
    'join these two csv files and total the orders per customer',
    '这个表格里收入最高的三个产品是什么',
    '按季度分组汇总这张表的销量',
  ],
  runbook:
    'Tables are t1, t2, ... in the order of `tables`. Each also goes by its file name in lower case, without the ' +
    'extension and with _ for other characters: "Q3 Sales.csv" is q3_sales, "2026.csv" is t_2026. In a workbook with several tables, each ' +
    'sheet is one, named file_sheet. Column names are the headers: double-quote any with spaces. Numbers and dates ' +
    'are already typed; IDs with leading zeros are text. If you do not know the columns, run SELECT * FROM t1 LIMIT 5. ' +
    'An error lists the tables and columns.',
  limits: `${WRITES.limits} The size limit is for up to 10 files together.`,
  input,
  output,
  aliases: { tables: ['table', 'files', 'file'], sql: ['query', 'statement'] },
  effect: 'none',
  memory_mb: 2048,
  ...inDatabase(async () => (await import('./query.ts')).query, { memory_limit: '1200MB' }),
});
