import { join } from 'node:path';
import { type DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { type Call, SkillError } from 'skillhand/skill';

const SETTINGS = {
  autoinstall_known_extensions: 'false',
  autoload_known_extensions: 'false',
  allow_community_extensions: 'false',
  memory_limit: '700MB',
  threads: '2',
};

/** One call's own in-memory database. */
export interface Database {
  call: Call;
  connection: DuckDBConnection;
  /** Runs one statement or several, and gives the rows of the last. Cast a count to INT to get a number. */
  rows<Row extends unknown[]>(sql: string): Promise<Row[]>;
  /** The same for a query that gives one row. */
  row<Row extends unknown[]>(sql: string): Promise<Row>;
  /** A name for a table or a type, outside the schema that a user's SQL sees first. */
  newName(): string;
  /** A path in the call's scratch folder. */
  path(name: string): string;
}

/** Starting a database takes as long as a small table's work. One that a quick call leaves empty serves the next. */
let spare: DuckDBInstance | undefined;
const QUICK_MS = 500;

/** With `own` settings, the database is a new one that no other call will see, and nothing spills to disk. */
export async function withDatabase<T>(call: Call, work: (db: Database) => Promise<T>, own?: object): Promise<T> {
  const [folder, startedAt] = [await call.scratch(), Date.now()];
  const used = own ? undefined : spare;
  if (used) spare = undefined;
  const instance = used ?? (await DuckDBInstance.create(':memory:', { ...SETTINGS, ...own }));
  const connection = await instance.connect();
  const interrupt = (): void => connection.interrupt();
  call.signal.addEventListener('abort', interrupt);
  let names = 0;
  try {
    await connection.run(`CREATE SCHEMA work; SET temp_directory = ${literal(own ? '' : join(folder, 'spill'))}`);
    return await work({
      call,
      connection,
      rows: async (sql) => (await connection.runAndReadAll(sql)).getRowsJS() as never,
      row: async (sql) => (await connection.runAndReadAll(sql)).getRowsJS()[0] as never,
      newName: () => `work.w${++names}`,
      path: (name) => join(folder, name),
    });
  } catch (error) {
    // DuckDB's errors have no type or code, only a prefix.
    if (!String(error).includes('Out of Memory Error')) throw error;
    throw new SkillError(413, 'This needs more memory than it may use. Send less, or filter or group before joining.');
  } finally {
    call.signal.removeEventListener('abort', interrupt);
    const isQuick = !own && Date.now() - startedAt < QUICK_MS;
    const isEmpty = isQuick && (await connection.run('DROP SCHEMA work CASCADE').catch(() => false));
    connection.closeSync();
    if (isEmpty && !spare) spare = instance;
    else instance.closeSync();
  }
}

/** The only way that a user's text gets into our SQL as a value. A NUL would end the statement. */
export function literal(text: string): string {
  return `'${text.replaceAll("'", "''").replaceAll('\0', '')}'`;
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** For a pattern that both JavaScript and DuckDB's RE2 understand. */
export function matches(sql: string, { source, ignoreCase }: RegExp): string {
  return `regexp_matches(${sql}, ${literal(source)}, '${ignoreCase ? 'i' : 'c'}')`;
}

/** A list of texts as one value, which parses far faster than a list of literals. */
export function listOf(texts: unknown[]): string {
  return `from_json(${literal(JSON.stringify(texts))}, '["VARCHAR"]')`;
}

export function isAmong(sql: string, values: unknown[]): string {
  return `${sql}::VARCHAR IN (SELECT unnest(${listOf(values)}))`;
}
