import { SkillError } from 'skillhand/skill';
import type { Database } from './database.ts';
import { readDate } from './dates.ts';
import { unguarded } from './formula-guard.ts';
import { isIdentifier, isUnit, readNumber } from './numbers.ts';
import { type RawRow, type Source, tidy } from './source.ts';
import { meansNoValue } from './survey.ts';

const SAMPLE_ROWS = 100;
const YEAR = /^(19|20)\d\d$/;
/** Excel's separator hint, and the fence around a table that was copied from a chat. */
export const WRAPPING = /^(sep=.?|```\w*)$/i;

export interface Header {
  /** '' where a column has no name. */
  names: string[];
  /** The names as their row has them, without those of any groups above it. */
  written: string[];
  /** Where the names are, or 0. */
  line: number;
  /** The data starts after this line. */
  lastLine: number;
  /** The first rows of data. */
  sample: RawRow[];
  note?: string;
}

export function rawRow(line: number, texts: (string | null)[]): RawRow {
  return { line, cells: texts.map((text) => unguarded(tidy(text ?? ''))) };
}

/** Finds the column names below any titles and export details. */
export async function findHeader(db: Database, source: Source, headerRow?: number): Promise<Header> {
  const { table, cells, line, header, label, lineWord } = source;
  const first = await db.rows<[number, number, ...string[]]>(`SELECT rowid::INT, (${line})::INT, ${cells} FROM ${table}
    WHERE ${line} >= ${header ? 0 : (headerRow ?? 0)} AND coalesce(${cells}) IS NOT NULL LIMIT ${SAMPLE_ROWS * 2}`);
  const rows = first
    .map(([position, at, ...texts]) => rawRow(at, texts.slice(0, source.widths?.[position])))
    .filter((row) => filledCells(row).length > 0 && !WRAPPING.test(row.cells.join('')))
    .slice(0, SAMPLE_ROWS);
  if (header) return { names: header, written: header, line: 0, lastLine: 0, sample: rows };
  const index = headerRow === undefined ? headerIndex(rows) : 0;
  const [row, next] = rows.slice(index);
  if (!row || (headerRow && row.line !== headerRow)) {
    const part = headerRow ? `${lineWord} ${headerRow} of ${label}` : label;
    throw new SkillError(422, `There is nothing in ${part}: it is empty.`);
  }

  const place = `${lineWord} ${row.line}`;
  if (headerRow === 0 || (headerRow === undefined && next && isData(row, next))) {
    const note = `${label} has no column names; if ${place} holds them, set header_row=${row.line}.`;
    const names = row.cells.map(() => '');
    return {
      names,
      written: names,
      line: 0,
      lastLine: row.line - 1,
      sample: rows,
      note: headerRow === 0 ? undefined : note,
    };
  }
  const lastLine = next && holdsUnits(next, rows[index + 2]) ? next.line : row.line;
  return {
    names: rows.slice(Math.max(0, index - 3), index).reduceRight(withGroups, row).cells,
    written: row.cells,
    line: row.line,
    lastLine,
    sample: rows.filter((it) => it.line > lastLine),
    note: index > 0 ? `The table in ${label} starts at ${place} (header_row changes that).` : undefined,
  };
}

/** Names that repeat are told apart by the groups right above them, each of which reaches as far as the next. */
function withGroups(names: RawRow, above: RawRow): RawRow {
  if (above.line !== names.line - 1 || !above.cells.slice(1).some(Boolean)) return names;
  const repeats = new Set(filledCells(names)).size < filledCells(names).length;
  const cells = names.cells.map((name, at) => {
    const group = above.cells.slice(0, at + 1).findLast(Boolean);
    const isOwn = above.cells[at] || names.cells.indexOf(name) < names.cells.lastIndexOf(name);
    const isGrouped = repeats && group && group !== name && isOwn;
    return name ? (isGrouped ? `${group} ${name}` : name) : (above.cells[at] ?? '');
  });
  return { line: above.line, cells };
}

/** The width of the rows that hold the most cells between them. */
export function usualWidth(widths: number[]): number {
  const cells = new Map<number, number>();
  for (const width of widths) cells.set(width, (cells.get(width) ?? 0) + width);
  return [...cells].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

export function filledCells(row: RawRow): string[] {
  return row.cells.filter((cell) => cell !== '');
}

export function kindOf(cell: string | undefined): 'empty' | 'number' | 'date' | 'label' {
  if (!cell) return 'empty';
  if (isIdentifier(cell) || readNumber(cell)) return 'number';
  return readDate(cell) ? 'date' : 'label';
}

function headerIndex(rows: RawRow[]): number {
  const width = usualWidth(rows.map((row) => filledCells(row).length));
  const index = rows.findIndex((row, at) => filledCells(row).length >= width && !isPreamble(rows.slice(at, at + 10)));
  const [above, row, next] = [rows[index - 1], rows[index], rows[index + 1]];
  if (!above || !row) return Math.max(index, 0);
  // The first full row is already data when the header leaves a column unnamed, as pandas does with its index.
  if (isData(row, next ?? row)) return holdsUnits(above, row) && index > 1 ? index - 2 : index - 1;
  const lacksFirstName =
    above.cells[0] === '' && filledCells(above).length === width - 1 && above.line === row.line - 1;
  return lacksFirstName && next && isAllLabels(next) ? index - 1 : index;
}

/** Whether the first row, though wide enough for a header, is a remark or a row of group names above the real one. */
function isPreamble(rows: RawRow[]): boolean {
  const [row, next, third] = rows;
  if (!row || !next || !third) return false;
  const header = rows.findIndex((below, at) => at > 0 && isAllLabels(below) && !isAllLabels(rows[at + 1] ?? below));
  if (header < 0 || holdsUnits(next, third)) return false;
  const repeatsNames = new Set(filledCells(row)).size < filledCells(row).length;
  return (repeatsNames && header === 1) || areDetails(rows.slice(0, header), rows[header] ?? row);
}

/** Pairs such as "Exported:, 2026-03-04", which a colon or an empty line sets apart from a different header. */
function areDetails(pairs: RawRow[], header: RawRow): boolean {
  const keys = pairs.map(({ cells }) => cells[0] ?? '');
  const isSetApart = header.line > (pairs.at(-1)?.line ?? 0) + 1 || keys.every((key) => /^#|[:：]$/.test(key));
  const isNewHeader = filledCells(header).length > 1 && !keys.includes(header.cells[0] ?? '');
  return (
    isSetApart && isNewHeader && !header.cells.some(meansNoValue) && pairs.every((row) => filledCells(row).length <= 2)
  );
}

export function isAllLabels(row: RawRow): boolean {
  return filledCells(row).every((cell) => kindOf(cell) === 'label');
}

/** Years are the one kind of value that people use as names above values of the same kind. */
function isData(row: RawRow, next: RawRow): boolean {
  const holdsValue = filledCells(row).some((cell) => kindOf(cell) !== 'label' && !YEAR.test(cell));
  const isAlike = (cell: string, below = ''): boolean =>
    [cell, below].some((one) => one === '' || meansNoValue(one)) || kindOf(cell) === kindOf(below);
  return holdsValue && row.cells.every((cell, at) => isAlike(cell, next.cells[at]));
}

function holdsUnits(row: RawRow, below: RawRow | undefined): boolean {
  if (filledCells(row).every((cell) => /^:?-+:?$/.test(cell))) return true;
  const overNumbers = row.cells.filter((cell, at) => cell !== '' && kindOf(below?.cells[at]) === 'number');
  return isAllLabels(row) && overNumbers.some((cell) => isUnit(cell));
}
