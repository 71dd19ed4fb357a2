import { counted, defineSkill, rowsSchema, z } from 'skillhand/skill';

const SECRET = 'DB_READ_URL';

const input = z.object({
  sql: z.string().trim().min(1).max(20_000).describe('One PostgreSQL SELECT statement.'),
  params: z
    .array(z.union([z.string(), z.number(), z.boolean(), z.null()]))
    .max(100)
    .optional()
    .describe('Values for $1, $2 and so on.'),
  limit: z.int().min(1).max(1000).default(100).describe('The most rows to return.'),
});

const output = z.object({
  text: z.string().describe('The SQL that ran.'),
  rows: rowsSchema,
  truncated: z.boolean().describe('Whether `limit` left out further rows.'),
});

export default defineSkill({
  version: '1.0.0',
  display_name: 'Query the database',
  description: "Runs one read-only SQL query on the team's PostgreSQL database. Use to look up or count live records.",
  not_for: 'Changing data, or querying an attached spreadsheet or CSV file.',
  keywords: ['database', 'postgres', 'postgresql', 'db', 'sql', 'records', '数据库', '查询'],
  patterns: [
    String.raw`^(?:query|ask|in|on) (?:the )?(?:db|database|postgres)[:,]?\s+(?<sql>(?:select|with)\s[\s\S]+)$`,
    String.raw`^查询数据库[:：]?\s*(?<sql>(?:select|with)\s[\s\S]+)$`,
  ],
  examples: [
    'query the database: select status, count(*) from orders group by 1',
    'how many customers in the database signed up this week?',
    '查询数据库：select count(*) from orders',
  ],
  runbook: 'If you do not know the tables, query information_schema.columns first. Pass values in params.',
  limits: 'One SELECT, 20 seconds, 1,000 rows and 2 MB.',
  input,
  output,
  aliases: { sql: ['query'], params: ['values'], limit: ['max_rows'] },
  effect: 'none',
  timeout_ms: 30_000,
  memory_mb: 256,
  max_files: 0,
  uses: { network: 'vpc', secrets: [SECRET] },
  packages: ['pg'],

  async run(query, call) {
    const { readRows } = await import('skillhand/sql');
    const { rows, truncated } = await readRows(SECRET, query, call);
    const rest = truncated ? ' There are more: narrow the query or raise limit.' : '';
    return {
      message: `The query returned ${counted(rows.length, 'row')}.${rest}`,
      data: { text: query.sql, rows, truncated },
    };
  },

  async health(call) {
    const { readRows } = await import('skillhand/sql');
    await readRows(SECRET, { sql: 'SELECT 1', limit: 1 }, call);
  },
});
