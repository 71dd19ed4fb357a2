import { counted, type Done, SkillError } from 'skillhand/skill';
import { quoted } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import { type Database, literal } from '../_shared/database.ts';
import { readDate } from '../_shared/dates.ts';
import { columnNames, findColumn, refuseIfAmbiguous } from '../_shared/find-column.ts';
import { readNumber } from '../_shared/numbers.ts';
import { readTable } from '../_shared/read-table.ts';
import { findRepeats } from '../_shared/repeats.ts';
import { remarks } from '../_shared/table.ts';
import { stem, unitsNote, writeTable } from '../_shared/write-table.ts';
import type { Input, Output } from './skill.ts';

export async function clean(input: Input, db: Database): Promise<Done<Output>> {
  const table = await readTable(db, input.table, input);
  table.columns.forEach(refuseIfAmbiguous);
  const required = input.drop_missing.map((name) => `${findColumn(table, name).sql} IS NOT NULL`);
  const fillers = new Map(Object.entries(input.fill_missing).map(([name, text]) => [findColumn(table, name), text]));
  const columns = table.columns.map((column) => {
    const text = fillers.get(column);
    return text === undefined
      ? column
      : { ...column, isPlain: false, sql: `coalesce(${column.sql}, ${literal(filler(column, text))})` };
  });

  const complete = `(FROM ${table.sql} WHERE ${['true', ...required].join(' AND ')})`;
  const { count: duplicates, isKept } = await findRepeats(db, complete, table.columns);
  const removes = input.duplicates === 'remove';
  const from = `${complete} WHERE ${removes ? isKept : 'true'}`;
  const [name, isJoined] = [`${stem(input.table.name)}-clean`, removes && duplicates > 0];
  const written = await writeTable(db, { name, format: input.format, columns, from, isJoined });
  const dropped = table.rowCount - written.rows - (removes ? duplicates : 0);
  const gaps = [...fillers.keys()].map(({ sql }) => `count(*) - count(${sql})`).join(' + ');
  const [[filled = 0] = []] = gaps ? await db.rows<[number]>(`SELECT (${gaps})::INT FROM (FROM ${from})`) : [];

  const repeats = counted(duplicates, 'repeated row');
  const repeatsNote = removes ? `Removed ${repeats}.` : `Kept ${repeats} (duplicates=remove drops them).`;
  const message = [
    `Cleaned ${table.label}: ${counted(written.rows, 'row')} in the columns ${columnNames(table)}.`,
    duplicates > 0 ? repeatsNote : [],
    dropped > 0 ? `Removed ${counted(dropped, 'row')} with missing values.` : [],
    filled > 0 ? `Filled ${counted(filled, 'empty cell')}.` : [],
    unitsNote(columns, input.format),
    remarks([table]),
  ];
  return { message: message.flat().join(' '), data: { ...written, duplicates } };
}

function filler({ name, type }: Column, text: string): string {
  const date = readDate(text);
  const readings = { text, number: readNumber(text)?.point, date: date?.dmy === date?.mdy ? date?.dmy : undefined };
  const value = readings[type];
  if (value !== undefined) return value;
  const example = type === 'date' ? '2026-07-31' : '0';
  throw new SkillError(400, `Column ${name} holds ${type}s. Fill it with one such as ${example}, not ${quoted(text)}.`);
}
