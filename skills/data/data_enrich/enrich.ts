import { counted, type Done, SkillError } from 'skillhand/skill';
import { grouped, listed, quoted } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import type { Database } from '../_shared/database.ts';
import { columnNames, findColumn, matchColumn, refuseIfAmbiguous, refuseOpenNumbers } from '../_shared/find-column.ts';
import { readTable, refuseOversized } from '../_shared/read-table.ts';
import { comparableSql, remarks, type Table, uniqueNames } from '../_shared/table.ts';
import { stem, unitsNote, writeTable } from '../_shared/write-table.ts';
import type { Input, Output } from './skill.ts';

const UNMATCHED_EXAMPLES = 3;

export async function enrich(input: Input, db: Database): Promise<Done<Output>> {
  refuseOversized([input.table, input.lookup]);
  const table = await readTable(db, input.table, input);
  const lookup = await readTable(db, input.lookup, { ...input, sheet: input.lookup_sheet });
  const key = findColumn(table, input.key ?? input.lookup_key ?? sharedColumn(table, lookup));
  const lookupKey = findColumn(lookup, input.lookup_key ?? key.name);
  [key, lookupKey].forEach(refuseIfAmbiguous);
  [table, lookup].forEach(refuseOpenNumbers);

  const added = addedColumns(lookup, lookupKey, input.columns);
  const entry = `{${added.map(({ sql }, at) => `a${at}: ${sql}`)}}`;
  const index = (id: string): string =>
    `(SELECT ${id} AS id, min(${entry}) AS entry, min(${entry}) <> max(${entry}) AS differs FROM ${lookup.sql} GROUP BY 1)`;
  // A key matches exactly, or else in any letter case. Rows that differ matter only if their key is asked for.
  const [found, wanted, offered] = [db.newName(), comparableSql(key), comparableSql(lookupKey)];
  const [conflict, unmatched, examples] = await db.row<[string, number, string[]]>(`CREATE TABLE ${found} AS
      SELECT asked.*, coalesce(exact.entry, loose.entry) AS entry, coalesce(exact.differs, loose.differs) AS differs
      FROM (SELECT ${wanted} AS id, count(*) AS times, min(line) AS earliest FROM ${table.sql} GROUP BY 1) asked
      LEFT JOIN ${index(offered)} exact ON exact.id = asked.id LEFT JOIN ${index(`lower(${offered})`)} loose ON loose.id = lower(asked.id);
    SELECT arg_min(id, earliest) FILTER (differs), coalesce(sum(times) FILTER (differs IS NULL), 0)::INT,
      arg_min(coalesce(id, '(blank)'), earliest, ${UNMATCHED_EXAMPLES}) FILTER (differs IS NULL) FROM ${found}`);
  if (conflict) {
    const problem = `${lookup.label} has different rows for ${quoted(conflict)} in column ${lookupKey.name}.`;
    throw new SkillError(422, `${problem} Keep one row for each key, or add only columns on which they agree.`);
  }

  const joined = [...table.columns, ...added.map((column, at) => ({ ...column, sql: `entry.a${at}` }))];
  const names = uniqueNames(joined.map(({ name }) => name));
  const columns = joined.map((column, at) => ({ ...column, name: names[at] ?? column.name }));
  const from = `${table.sql} LEFT JOIN ${found} ON id = ${wanted}`;
  const name = `${stem(input.table.name)}-enriched`;
  const written = await writeTable(db, { name, format: input.format, columns, from, isJoined: true });

  const matched = written.rows - unmatched;
  const misses = unmatched > 0 ? `; ${grouped(unmatched)} did not, such as ${listed(examples)}` : '';
  const message = [
    `${grouped(matched)} of ${counted(written.rows, 'row')} in ${table.label} matched ${lookup.label} on ${key.name}${misses}.`,
    `The columns are now ${listed(names)}.`,
    ...unitsNote(columns, input.format),
    ...remarks([table, lookup]),
  ];
  return { message: message.join(' '), data: { ...written, matched, unmatched } };
}

function sharedColumn(table: Table, lookup: Table): string {
  const [only, another] = table.columns.filter(({ name }) => matchColumn(lookup, name));
  if (only && !another) return only.name;
  const choices = `${table.label} has: ${columnNames(table)}. ${lookup.label} has: ${columnNames(lookup)}.`;
  throw new SkillError(400, `Say which column to match on, with key, and lookup_key if its name differs. ${choices}`);
}

function addedColumns(lookup: Table, key: Column, wanted: string[]): Column[] {
  if (wanted.length > 0) return wanted.map((name) => findColumn(lookup, name));
  const others = lookup.columns.filter((column) => column !== key);
  if (others.length === 0)
    throw new SkillError(422, `${lookup.label} has only the column ${key.name}, so nothing to add.`);
  return others;
}
