import { StatementType } from '@duckdb/node-api';
import { type Call, type Done, SkillError } from 'skillhand/skill';
import { counted } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import { type Database, literal, withDatabase } from '../_shared/database.ts';
import { refuseIfAmbiguous, refuseOpenNumbers } from '../_shared/find-column.ts';
import { MAX_ROWS } from '../_shared/options.ts';
import { refuseOversized } from '../_shared/read-table.ts';
import { remarks, uniqueNames } from '../_shared/table.ts';
import { shortened } from '../_shared/wording.ts';
import { RESULT_CSV, type WrittenTable, writeTable } from '../_shared/write-table.ts';
import { describeCatalog, type NamedTable, readCatalog } from './catalog.ts';
import type { Input, Output } from './skill.ts';

const PREVIEW_ROWS = 20;
const NUMBER_TYPE = /^(?:U?(?:TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\([\d, ]+\))$/;
const DUCKDB_ERROR = /^(?:Failed to extract statements: )?([\w ]+ Error: .*)/s;

export function query(input: Input, call: Call): Promise<Done<Output>> {
  refuseOversized(input.tables);
  // Nothing that a query makes spills to disk.
  return withDatabase(call, (db) => answer(input, db), { temp_directory: '', memory_limit: '1200MB' });
}

async function answer(input: Input, db: Database): Promise<Done<Output>> {
  const sql = input.sql.trim();
  const tables = await readCatalog(input, db);
  for (const table of tables) {
    refuseOpenNumbers(table);
    table.columns.filter(({ name }) => sql.toLowerCase().includes(name.toLowerCase())).forEach(refuseIfAmbiguous);
  }
  // From here on no network, extension or file is in reach, but for the result, which does not exist yet.
  await db.rows(`SET TimeZone = ${literal(db.call.context.timezone)}; SET allowed_paths = [${literal(db.path(RESULT_CSV))}];
    SET enable_external_access = false; SET lock_configuration = true`);
  const result = await select(db, sql).catch((error: unknown) => Promise.reject(explained(error, tables)));
  const written = await writeTable(db, {
    ...result,
    name: 'query-result',
    format: input.format,
    previewRows: PREVIEW_ROWS,
  });
  const message = [
    `${headline(written)} from: ${shortened(sql, 1500)}`,
    [describeCatalog(tables), ...remarks(tables)].join(' '),
  ];
  return { message: message.join('\n'), data: { ...written, sql } };
}

async function select(db: Database, sql: string): Promise<{ columns: Column[]; from: string }> {
  const statements = await db.connection.extractStatements(sql).catch((error: unknown) => {
    // Text with no statement in it, such as a comment, fails without a report.
    if (error instanceof Error && DUCKDB_ERROR.test(error.message)) throw error;
  });
  const only = statements?.count === 1 ? await statements.prepare(0) : undefined;
  const isSelect = only?.statementType === StatementType.SELECT;
  const types = Array.from({ length: isSelect ? only.columnCount : 0 }, (_, at) => String(only?.columnType(at)));
  const names = uniqueNames(types.map((_, at) => only?.columnName(at) ?? ''));
  only?.destroySync();
  if (!isSelect) throw new SkillError(400, 'Give exactly one SELECT statement. A PIVOT must list its values with IN.');

  const columns = types.map((type, at): Column => {
    const kind = NUMBER_TYPE.test(type) ? 'number' : /^(?:DATE|TIMESTAMP)$/.test(type) ? 'date' : 'text';
    return { name: names[at] ?? '', sql: `v${at}`, type: kind };
  });
  // Averages and quotients are floats, whose last two digits are noise.
  const texts = types.map(
    (type, at) => `${type === 'DOUBLE' ? `printf('%.15g', v${at})` : `v${at}::VARCHAR`} AS v${at}`,
  );
  const result = db.newName();
  await db.rows(
    `CREATE TABLE ${result} AS FROM query(${literal(sql)}) t(${columns.map((it) => it.sql)}) LIMIT ${MAX_ROWS + 1}`,
  );
  return { columns, from: `(SELECT ${texts} FROM ${result})` };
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
  const cause = report.startsWith('Permission')
    ? 'A query can read only the attached tables, by their names.'
    : `The SQL failed. ${shortened(report.split('\n\n')[0]?.replace(/\s+/g, ' ') ?? '', 400)}`;
  return new SkillError(400, [cause, describeCatalog(tables, true), ...remarks(tables)].join('\n'), { cause: error });
}
