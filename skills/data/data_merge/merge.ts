import { counted, type Done, SkillError } from 'skillhand/skill';
import { grouped, listed } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import type { Database } from '../_shared/database.ts';
import { columnNames, findColumn, refuseIfAmbiguous } from '../_shared/find-column.ts';
import { MAX_COLUMNS, MAX_ROWS } from '../_shared/options.ts';
import { readTable, refuseOversized } from '../_shared/read-table.ts';
import { findRepeats } from '../_shared/repeats.ts';
import { remarks, type Table } from '../_shared/table.ts';
import { unitsNote, writeTable } from '../_shared/write-table.ts';
import type { Input, Output } from './skill.ts';

export async function merge(input: Input, db: Database): Promise<Done<Output>> {
  refuseOversized(input.tables);
  const tables: Table[] = [];
  for (const file of input.tables) tables.push(await readTable(db, file, input));
  for (const table of tables) table.columns.forEach(refuseIfAmbiguous);

  const all = stack(tables);
  const { columns } = all;
  const key = input.key.map((name) => findColumn(all, name));
  // Two rows that both lack their key are not thereby the same.
  const keyed = `(FROM ${all.sql} WHERE ${['true', ...key.map(({ sql }) => `${sql} IS NOT NULL`)].join(' AND ')})`;
  const repeats = input.keep === 'all' ? undefined : await findRepeats(db, keyed, key[0] ? key : columns, input.keep);
  const from = `${all.sql} WHERE ${repeats?.isKept ?? 'true'}`;
  const isJoined = Boolean(repeats?.count);
  const written = await writeTable(db, { name: 'merged', format: input.format, columns, from, isJoined });

  const duplicates = all.rowCount - written.rows;
  const rule = key.length > 0 ? ` by ${columnNames({ columns: key })}, keeping the ${input.keep} of each` : '';
  const removal = input.keep === 'all' ? '' : `, after removing ${counted(duplicates, 'duplicate')}${rule}`;
  const message = [
    `Merged ${all.label} into ${counted(written.rows, 'row')}${removal}. The columns are ${columnNames(all)}.`,
    ...unitsNote(columns, input.format),
    ...remarks([all, ...tables]),
  ];
  return { message: message.join(' '), data: { ...written, duplicates } };
}

/** The tables one below the other, with their columns lined up by name in any letter case. */
function stack(tables: Table[]): Table {
  const columns: Column[] = [];
  const twin = (among: Column[], { name }: Column): Column | undefined =>
    among.find((other) => other.name.toLowerCase() === name.toLowerCase());
  for (const table of tables) {
    if (columns.length > 0 && !table.columns.some((column) => twin(columns, column))) {
      const own = `Its columns are: ${columnNames(table)}. Theirs are: ${columnNames({ columns })}.`;
      throw new SkillError(422, `${table.label} shares no column with the files before it. ${own}`);
    }
    for (const column of table.columns) {
      const earlier = twin(columns, column);
      if (earlier) combine(earlier, column, table);
      else columns.push({ ...column, sql: `m${columns.length}` });
    }
  }
  const rowCount = tables.reduce((sum, table) => sum + table.rowCount, 0);
  if (rowCount > MAX_ROWS || columns.length > MAX_COLUMNS) {
    const limit = `${grouped(MAX_ROWS)} rows or ${MAX_COLUMNS} columns`;
    throw new SkillError(413, `Together the tables have more than ${limit}. Merge fewer at a time.`);
  }
  const parts = tables.map((table, at) => {
    const values = columns.map((column) => `${twin(table.columns, column)?.sql ?? 'NULL'} AS ${column.sql}`);
    return `SELECT line::BIGINT + ${at * 1e9} AS line, ${values} FROM ${table.sql}`;
  });
  const partial = columns.filter((column) => tables.some((table) => !twin(table.columns, column)));
  const notes = partial.length > 0 ? [`Only some of the files have: ${columnNames({ columns: partial })}.`] : [];
  const labels = tables.map(({ label }) => label);
  return { label: listed(labels, 5), sql: `(${parts.join(' UNION ALL ')})`, columns, rowCount, notes };
}

function combine(earlier: Column, { name, type, unit, isPlain }: Column, { label }: Table): void {
  if (earlier.unit && unit && earlier.unit !== unit) {
    const units = `in ${unit} in ${label}, but in ${earlier.unit} before it`;
    throw new SkillError(422, `Column ${name} is ${units}. Convert one of them, or rename the column.`);
  }
  earlier.unit ??= unit;
  earlier.isPlain &&= isPlain;
  if (earlier.type !== type) earlier.type = 'text';
}
