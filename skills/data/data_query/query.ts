import { counted, type Done, SkillError } from 'skillhand/skill';
import { shortened } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import { type Database, literal } from '../_shared/database.ts';
import { refuseIfAmbiguous, refuseOpenNumbers } from '../_shared/find-column.ts';
import { MAX_ROWS } from '../_shared/options.ts';
import { refuseOversized } from '../_shared/read-table.ts';
import { remarks, uniqueNames } from '../_shared/table.ts';
import { RESULT_CSV, type WrittenTable, writeTable } from '../_shared/write-table.ts';
import { describeCatalog, type NamedTable, readCatalog } from './catalog.ts';
import { percentagesNote } from './percentages.ts';
import type { Input, Output } from './skill.ts';

const PREVIEW_ROWS = 20;
const NUMBER_TYPE = /^(?:U?(?:TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d, ]+\))$/;
const DATE_TYPE = /^(?:DATE|TIMESTAMP)$/;
const DUCKDB_ERROR = /^([\w ]+ Error: .*)/s;

export async function query(input: Input, db: Database): Promise<Done<Output>> {
  refuseOversized(input.tables);
  const sql = input.sql.trim();
  const tables = await readCatalog(input, db);
  for (const table of tables) {
    refuseOpenNumbers(table);
    table.columns.filter(({ name }) => sql.toLowerCase().includes(name.toLowerCase())).forEach(refuseIfAmbiguous);
  }
  const percentages = percentagesNote(tables, input);
  // From here on no network, extension or file is in reach, but for the result, which does not exist yet.
  await db.rows(`SET TimeZone = ${literal(db.call.context.timezone)}; SET allowed_paths = [${literal(db.path(RESULT_CSV))}];
    SET enable_external_access = false; SET lock_configuration = true`);
  const result = await select(db, sql).catch((error: unknown) => Promise.reject(explained(error, tables)));
  const written = await writeTable(db, { ...result, name: 'query-result', format: input.format }, PREVIEW_ROWS);
  const message = [
    `${headline(written)} from: ${shortened(sql, 1500)}`,
    [describeCatalog(tables), ...percentages, ...remarks(tables)].join(' '),
  ];
  return { message: message.join('\n'), data: { ...written, sql } };
}

async function select(db: Database, sql: string): Promise<{ columns: Column[]; from: string }> {
  const result = db.newName();
  // query() takes one SELECT and nothing else.
  await db.rows(`CREATE TABLE ${result} AS FROM query(${literal(sql)}) LIMIT ${MAX_ROWS + 1}`);
  const statement = await db.connection.prepare(sql);
  const types = Array.from({ length: statement.columnCount }, (_, at) => String(statement.columnType(at)));
  const columns = uniqueNames(types.map((_, at) => statement.columnName(at))).map((name, at): Column => {
    const type = NUMBER_TYPE.test(`${types[at]}`) ? 'number' : DATE_TYPE.test(`${types[at]}`) ? 'date' : 'text';
    // Averages and quotients are floats, whose last two digits are noise.
    return { name, type, sql: types[at] === 'DOUBLE' ? `printf('%.15g', #${at + 1})` : `#${at + 1}::VARCHAR` };
  });
  statement.destroySync();
  return { columns, from: result };
}

function headline({ rows, preview }: WrittenTable): string {
  const fields = Object.entries(preview[0] ?? {});
  if (rows === 1 && fields.length <= 4) {
    return `1 row (${fields.map(([name, value]) => `${name} = ${value}`).join(', ')})`;
  }
  return counted(rows, 'row') + (rows > preview.length ? ` (the first ${preview.length} are shown)` : '');
}

function explained(error: unknown, tables: NamedTable[]): unknown {
  const report = error instanceof Error ? DUCKDB_ERROR.exec(error.message)?.[1] : undefined;
  if (!report || report.startsWith('Out of Memory')) return error;
  if (report.includes('single SELECT')) return new SkillError(400, 'Give exactly one SELECT statement.');
  const cause = report.startsWith('Permission')
    ? 'A query can read only the attached tables, by their names.'
    : `The SQL failed. ${shortened(report.split('\n\n')[0]?.replace(/\s+/g, ' ') ?? '', 400)}`;
  return new SkillError(400, [cause, describeCatalog(tables, true), ...remarks(tables)].join('\n'), { cause: error });
}
