import { counted } from 'skillhand/skill';
import { listed, quoted } from '../../_shared/wording.ts';
import { deleteLines, trimToBody } from './body.ts';
import { type Column, settleColumn, surroundingsOf } from './column.ts';
import { serialsSql, valuesSql } from './convert.ts';
import type { Database } from './database.ts';
import { countDurations } from './durations.ts';
import { isPlainText } from './formula-guard.ts';
import { findHeader, type Header } from './header.ts';
import { MAX_ROWS, type ReadOptions } from './options.ts';
import { MAX_STATEMENT_ROWS, RESULT_WORD, resultRows } from './results.ts';
import { type Source, shown, tidy, tooLarge } from './source.ts';
import { PLAIN, surveyColumns } from './survey.ts';
import { provenTotals } from './totals.ts';

/** A closing full stop, and each space after the first. */
const LOOSE_MARKS = /[.。]$|(?<=\s)\s/g;

export interface Table {
  label: string;
  sheet?: string;
  /** Goes after FROM, and gives the rows in order, with `line` and each column's `sql`. */
  sql: string;
  columns: Column[];
  rowCount: number;
  /** What the reader decided that the user should hear about. */
  notes: string[];
}

/** Finds the table in a grid. */
export async function toTable(db: Database, source: Source, options: ReadOptions): Promise<Table> {
  await countDurations(db, source, options);
  const header = await findHeader(db, source, options.header_row);
  const { totals, remarks, repeats, suspects, rowCount, notes } = await trimToBody(db, source, header, options);
  if (rowCount > MAX_ROWS) throw tooLarge(source.label, MAX_ROWS, 'rows');
  const typed = async (): Promise<Table> => ({ ...(await typeColumns(db, source, header, options)), rowCount });
  let table = await typed();

  const lines = suspects.length > 0 ? await provenTotals(db, table, source, suspects, options) : [];
  const hasResults =
    lines.length + totals.length > 0 || header.sample.some(({ cells }) => cells.some((it) => RESULT_WORD.test(it)));
  if (hasResults && rowCount <= MAX_STATEMENT_ROWS && options.totals !== 'keep' && !source.header) {
    lines.push(...(await resultRows(db, table, source, [...totals, ...lines], options)));
  }
  await deleteLines(db, source, lines);
  // A total's label may be all that kept a column from being dates or numbers.
  if (lines.length > 0 && table.columns.some(({ doubt }) => doubt)) table = await typed();

  const leftOut = (some: number[], noun: string, more = ''): string[] => {
    const place = `${source.lineWord} ${listed(some.sort((a, b) => a - b).map(String), 3)} of ${source.label}`;
    return some.length > 0 ? [`Left out ${counted(some.length, noun)} at ${place}${more}.`] : [];
  };
  const said = [
    ...source.notes,
    header.note ?? [],
    notes,
    leftOut(repeats, 'repeated header'),
    leftOut([...totals, ...lines], 'totals row', ' (totals=keep reads them)'),
    leftOut(remarks, 'closing remark'),
    table.notes,
  ];
  return { ...table, rowCount: rowCount - lines.length, notes: said.flat() };
}

/** Only a whole column can say how its values are written, so each is surveyed first. */
async function typeColumns(
  db: Database,
  source: Source,
  header: Header,
  options: ReadOptions,
): Promise<Omit<Table, 'rowCount'>> {
  const names = uniqueNames(header.names);
  const surveys = await surveyColumns(db, source, names.length, header.sample);
  const around = surroundingsOf(source, options, surveys);
  const [columns, selected, lookalikes]: [Column[], string[], string[]] = [[], [], []];
  for (const [at, survey] of surveys.entries()) {
    if (!header.names[at] && !survey.forms.some(({ text }) => text)) continue;
    const [name = '', sql, isVaried] = [names[at], `v${at}`, survey.key !== survey.cell];
    const { reading, ...column } = settleColumn(name, survey, around);
    const texts = isVaried ? header.sample.map(({ cells }) => cells[at] ?? '') : survey.forms.map(({ text }) => text);
    const repeats = new Set(texts).size < texts.length || (!isVaried && survey.forms.some(({ count }) => count > 1));
    const isPlain = isVaried ? survey.forms.every(({ key }) => key === PLAIN) : texts.every(isPlainText);
    columns.push({ ...column, name, sql, repeats, isVaried, isPlain });
    const values = await valuesSql(db, source, survey, reading);
    const countsDays = column.type === 'date' && (reading === 'point' || reading === 'comma');
    selected.push(`${countsDays ? serialsSql(values) : values} AS ${sql}`);
    if (column.type === 'text') lookalikes.push(...lookalikesNote(name, texts));
  }
  const sql = `(SELECT ${source.line} AS line, ${selected} FROM ${source.table})`;
  return { label: source.label, sheet: source.sheet, sql, columns, notes: lookalikes.slice(0, 3) };
}

/** Gives every column a name that no other has in any letter case. */
export function uniqueNames(written: string[]): string[] {
  const taken = new Set<string>();
  return written.map((text, at) => {
    const base = tidy(shown(text)).replace(/\s+/g, ' ') || `column_${at + 1}`;
    let name = base;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${base}_${copy}`;
    taken.add(name.toLowerCase());
    return name;
  });
}

/** The reader's notes and open questions, for the end of a message. */
export function remarks(tables: Table[]): string[] {
  const doubts = tables.flatMap(({ columns }) => columns.flatMap(({ doubt }) => doubt?.message ?? []));
  return [...tables.flatMap(({ notes }) => notes), ...doubts.slice(0, 3)];
}

/** A column's values as numbers that add up exactly, where 38 digits are enough for that. */
export function exactSql({ sql, extent: { decimals, largest } = { decimals: 0, largest: 0 } }: Column): string {
  const digits = Math.ceil(Math.log10(largest + 2)) + decimals;
  return `${sql}::${digits > 31 ? 'DOUBLE' : `DECIMAL(${digits > 18 ? 38 : 18}, ${decimals})`}`;
}

/** Spells equal values alike: 5.0 and 5 are one number, but 007 and 7 are two IDs. */
export function comparableSql({ sql, type }: Column): string {
  return type === 'number'
    ? `if(${sql} LIKE '%0' AND ${sql} LIKE '%.%' AND ${sql} NOT ILIKE '%e%', rtrim(rtrim(${sql}, '0'), '.'), ${sql})`
    : sql;
}

/** "North", "NORTH" and "North." are probably one category. Only the owner knows, so they are named, not merged. */
function lookalikesNote(column: string, values: string[]): string[] {
  const spellings = new Map<string, string>();
  for (const value of new Set(values)) {
    const folded = value.normalize('NFKC').toLowerCase().replace(LOOSE_MARKS, '');
    const other = spellings.get(folded);
    if (other) return [`Column ${column} has both ${quoted(other)} and ${quoted(value)}, which were kept apart.`];
    spellings.set(folded, value);
  }
  return [];
}
