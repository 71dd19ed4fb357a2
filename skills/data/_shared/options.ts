import { type Call, file, table, z } from 'skillhand/skill';
import type { Database } from './database.ts';

export const MAX_TEXT_MB = 100;
/** JSON and workbooks take many times their size in memory. */
export const MAX_JSON_MB = 20;
export const MAX_XLSX_EXPANDED_MB = 80;
export const MAX_ROWS = 2_000_000;
export const MAX_COLUMNS = 500;
export const MAX_XLSX_CELLS = 500_000;

/** What every data skill declares alike. */
export const READS = {
  limits:
    `CSV, TSV and JSON Lines up to ${MAX_TEXT_MB} MB, JSON up to ${MAX_JSON_MB} MB, workbooks up to ` +
    `${MAX_XLSX_EXPANDED_MB} MB unzipped; ${MAX_ROWS.toLocaleString('en')} rows and ${MAX_COLUMNS} columns.`,
  timeout_ms: 180_000,
  memory_mb: 1536,
  max_files: 1,
  packages: ['@duckdb/node-api', '@e965/xlsx', 'big.js', 'csv-parse', 'fflate'],
};

export const WRITES = {
  ...READS,
  limits: `${READS.limits} A result in XLSX holds up to ${MAX_XLSX_CELLS.toLocaleString('en')} cells.`,
  packages: [...READS.packages, 'write-excel-file'],
};

export function tableFile(description: string): ReturnType<typeof file> {
  return table(description, ['csv', 'tsv', 'xlsx', 'xlsm', 'xls', 'ods', 'json', 'jsonl', 'ndjson']);
}

/** Each settles something that a file can leave open. The reader's messages name the one to set. */
export const readOptions = z.object({
  sheet: z.string().optional().describe('The sheet of a workbook, by name or number.'),
  header_row: z.int().min(0).optional().describe('The line with the column names, or 0 if none. Default: detected.'),
  date_order: z.enum(['dmy', 'mdy']).optional().describe('How to read 03/04/2026. Set only if the user said.'),
  decimal_mark: z.enum(['point', 'comma']).optional().describe('How to read 1.234. Set only if the user said.'),
  non_numbers: z.enum(['skip']).optional().describe('Counts stray text in a column of numbers as missing.'),
  totals: z.enum(['keep', 'skip']).optional().describe('Whether rows labelled "Total" are data. Default: detected.'),
  stacked: z.enum(['join']).optional().describe('Reads tables that stand one below another as one.'),
  durations: z.enum(['hours', 'minutes', 'seconds']).optional().describe('Reads 37:30:00 as a number of these.'),
  hidden_rows: z.enum(['keep']).optional().describe("Reads a sheet's hidden and filtered-out rows too."),
  encoding: z.string().optional().describe('The text encoding, such as gbk. Default: detected.'),
});

export type ReadOptions = z.output<typeof readOptions>;

export const filterOption = z
  .string()
  .optional()
  .describe('Keeps only matching rows: "quarter = Q3", "region = East, West and revenue > 100", "date = 2026-07".');

export const writeOptions = {
  format: z.enum(['csv', 'xlsx', 'excel']).default('csv').describe('The format of the file. excel means xlsx.'),
  ...readOptions.shape,
};

/** What every skill that makes a table returns. */
export const tableResult = z.object({
  file: file('The whole result.'),
  rows: z.int(),
  preview: z
    .array(z.record(z.string(), z.union([z.string(), z.number(), z.null()])))
    .describe('Its first rows only. A later step takes `file`.'),
});

/** A skill's handlers, which load its work and DuckDB only when one of them is called. */
export function inDatabase<Input, Result>(
  load: () => Promise<(input: Input, db: Database) => Promise<Result>>,
  settings?: Record<string, string>,
): { run(input: Input, call: Call): Promise<Result>; warm(): Promise<unknown> } {
  const warm = (): Promise<[Awaited<ReturnType<typeof load>>, typeof import('./database.ts')]> =>
    Promise.all([load(), import('./database.ts')]);
  return {
    warm,
    async run(input, call) {
      const [work, { withDatabase }] = await warm();
      return withDatabase(call, (db) => work(input, db), settings);
    },
  };
}
