import { SkillError } from 'skillhand/skill';
import { listed } from '../../_shared/wording.ts';
import { type Database, isAmong, matches } from './database.ts';
import { filledCells, type Header, isAllLabels, kindOf, rawRow } from './header.ts';
import type { ReadOptions } from './options.ts';
import type { RawRow, Source } from './source.ts';
import { meansNoValue, NO_VALUE } from './survey.ts';

const MAX_TITLE_ROWS = 3;
const MAX_CANDIDATES = 5000;

/** A table below the first. */
interface Later {
  titles: number[];
  headerLine: number;
}

/** The lines that belong to no table that is read: titles between joined ones, or all from `end` on. */
interface Cut {
  titles: number[];
  end?: number;
  notes: string[];
}

/** Sales above returns must not be added up, and two pages of one report must. Only the owner knows which it is. */
export async function settleStacked(
  db: Database,
  source: Source,
  header: Header,
  repeats: number[],
  options: ReadOptions,
): Promise<Cut> {
  const later = await laterTables(db, source, header, repeats);
  const [next] = later;
  if (!next || options.stacked) return { titles: later.flatMap(({ titles }) => titles), notes: [] };
  const { label, lineWord } = source;
  const place = `${lineWord} ${listed(later.map(({ headerLine }) => String(headerLine)))}`;
  const join = 'stacked=join reads them as one';
  if (options.header_row !== undefined) {
    const note = `Did not read the table at ${place} of ${label} (${join}).`;
    return { titles: [], end: next.titles[0] ?? next.headerLine, notes: [note] };
  }
  const pick = `Set header_row=${header.line} or header_row=${next.headerLine} to read one, or stacked=join for all.`;
  throw new SkillError(422, `${label} has more than one table: another has its column names at ${place}. ${pick}`);
}

/** The same names under a title, or new ones after a gap, where the first table has numbers or dates. */
async function laterTables(db: Database, source: Source, header: Header, repeats: number[]): Promise<Later[]> {
  const { table, cells, line } = source;
  const valueAt = header.sample[0]?.cells.findLastIndex((cell) => /number|date/.test(kindOf(cell))) ?? -1;
  const [value, repeated] = [cells[valueAt] ?? 'NULL', new Set(repeats)];
  const word = `coalesce(${value}, if(${cells[1] ?? 'NULL'} >= 'A', ${cells[1] ?? 'NULL'}, NULL))`;
  const worded = await db.rows<[number]>(`SELECT (${line})::INT FROM ${table}
    WHERE ${valueAt >= 0} AND ${word} >= 'A' AND NOT ${matches(word, /^\W*\d/)} AND NOT ${matches(word, NO_VALUE)} LIMIT ${MAX_CANDIDATES}`);
  const candidates = new Set([...repeats, ...worded.flat()]);
  if (candidates.size === 0) return [];
  const near = [...candidates].flatMap((at) => Array.from({ length: 8 }, (_, step) => at + 1 - step));
  const found = await db.rows<[number, ...string[]]>(`SELECT (${line})::INT, ${cells} FROM ${table}
    WHERE ${isAmong(`(${line})`, near)} ORDER BY 1`);
  const rows = found.map(([at, ...texts]) => rawRow(at, texts));
  const isTitle = (row: RawRow): boolean =>
    header.names.length > 1 && filledCells(row).length === 1 && isAllLabels(row);
  return rows.flatMap((row, at) => {
    if (!candidates.has(row.line)) return [];
    const above = rows.slice(Math.max(0, at - MAX_TITLE_ROWS), at);
    const titles = above.slice(above.findLastIndex((it) => !isTitle(it)) + 1).map((it) => it.line);
    const followsGap = (rows[at - titles.length - 1]?.line ?? 0) < row.line - titles.length - 1;
    const starts = repeated.has(row.line) ? titles.length > 0 : followsGap && isHeading(row, rows[at + 1]);
    return starts ? { titles, headerLine: row.line } : [];
  });
}

function isHeading(row: RawRow, below: RawRow | undefined): boolean {
  const names = filledCells(row);
  const areNames = isAllLabels(row) && !names.some((name) => meansNoValue(name) || /[:：]$/.test(name));
  return areNames && names.length > 1 && !!below && !isAllLabels(below) && filledCells(below).length <= names.length;
}
