import type pg from 'pg';
import { type Call, SkillError } from '../define-skill.ts';
import type { Rows } from '../rows.ts';
import { inTransaction, oneStatement } from './connection.ts';
import { flatRows, plainValues } from './flat-rows.ts';

const MAX_RESULT_BYTES = 2_000_000;

/** A read-only transaction does not stop these roles from reading the server's files or ending others' sessions. */
const IS_PRIVILEGED = `
  SELECT 1 FROM pg_roles
  WHERE pg_has_role(session_user, oid, 'MEMBER')
    AND (rolsuper OR rolreplication OR rolname IN
      ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend'))`;

export interface Query {
  sql: string;
  params?: unknown[];
  limit: number;
}

/** Runs one SELECT, on the connection whose URL is in the named secret. */
export function readRows(
  secret: string,
  { sql, params, limit }: Query,
  call: Call,
): Promise<{ rows: Rows; truncated: boolean }> {
  return inTransaction(secret, 'READ ONLY', call, async (client) => {
    if ((await client.query(IS_PRIVILEGED)).rowCount) {
      throw new SkillError(412, `${secret} is an administrator's login. Ask the operator for one that can only read.`);
    }
    await client.query("SELECT set_config('TimeZone', $1, true)", [call.context.timezone]);
    await declareCursor(client, sql, params);
    const found = await fetchRows(client, limit + 1);
    return { rows: found.slice(0, limit), truncated: found.length > limit };
  });
}

/** A cursor takes nothing but a query, and computes only the rows that are fetched. */
async function declareCursor(client: pg.Client, sql: string, params: Query['params']): Promise<void> {
  const prefix = 'DECLARE result NO SCROLL CURSOR FOR ';
  await client.query(oneStatement(prefix + sql, params)).catch((error: pg.DatabaseError) => {
    const failsAtFirstWord = error.code === '42601' && Number(error.position) === prefix.length + 1;
    throw failsAtFirstWord
      ? new SkillError(400, 'Only a SELECT can be run here. For changes, use db.db_write.')
      : error;
  });
}

/** Counts bytes as they arrive, because one cell can hold a gigabyte. */
async function fetchRows(client: pg.Client, count: number): Promise<Rows> {
  const { stream } = client.connection;
  const tooLarge = new SkillError(
    413,
    `The result is over ${MAX_RESULT_BYTES / 1e6} MB. Select fewer rows or columns.`,
  );
  let bytes = 0;
  stream.prependListener('data', (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes > MAX_RESULT_BYTES) stream.destroy(tooLarge);
  });
  const result = await client.query({ text: `FETCH ${count} FROM result`, rowMode: 'array', types: plainValues });
  const rows = flatRows(result);
  // Each row repeats the column names, which the server sent only once.
  if (Buffer.byteLength(JSON.stringify(rows)) > MAX_RESULT_BYTES) throw tooLarge;
  return rows;
}
