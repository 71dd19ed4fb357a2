import { SkillError } from 'skillhand/skill';
import { type Database, isAmong, literal, matches } from './database.ts';
import { filledCells, type Header, kindOf, rawRow, WRAPPING } from './header.ts';
import type { ReadOptions } from './options.ts';
import { BLANKS, type RawRow, type Source } from './source.ts';
import { settleStacked } from './stacked.ts';
import { type Suspect, suspectOf, TOTAL_WORD } from './totals.ts';

const FOOTER_ROWS = 30;
const MAX_ODD_ROWS = 200_000;
const ANY_BLANK = new RegExp(`[${BLANKS}]`, 'g');

/** The lines that were left out although they held something, and those that only their sums can settle. */
interface Trimmed {
  totals: number[];
  remarks: number[];
  repeats: number[];
  suspects: Suspect[];
  notes: string[];
  rowCount: number;
}

/** The number of rows, and the first and last rowid. */
type Extent = [count: number, first: number, last: number];

/** Deletes all but the rows of data: titles, empty rows, repeated headers, plain totals and closing remarks. */
export async function trimToBody(db: Database, source: Source, header: Header, options: ReadOptions): Promise<Trimmed> {
  const trimmed: Trimmed = { totals: [], remarks: [], repeats: [], suspects: [], notes: [], rowCount: 0 };
  if (source.header)
    return { ...trimmed, rowCount: (await db.row<[number]>(`SELECT count(*)::INT FROM ${source.table}`))[0] };
  const [count, first, last] = await deleteFiller(db, source, header);
  const odd = await oddRows(db, source, header, last, options);
  const repeats = odd.filter(({ cells }) => squeeze(cells) === squeeze(header.written)).map(({ line }) => line);
  const isUnbroken = repeats.length === 0 && count === last - first + 1;
  const cut = isUnbroken ? { titles: [], notes: [] } : await settleStacked(db, source, header, repeats, options);
  const { end = Number.POSITIVE_INFINITY } = cut;
  const isRead = (line: number): boolean => line > header.lastLine && line < end;
  trimmed.repeats = repeats.filter(isRead);
  if (options.totals !== 'keep') trimmed.totals = source.summaries?.filter(isRead) ?? [];
  const settled = new Set([...trimmed.totals, ...trimmed.repeats, ...cut.titles]);
  const footer = sortRows(
    odd.filter(({ line }) => isRead(line) && !settled.has(line)),
    trimmed,
    source,
    header,
    options,
  );
  const beyond = cut.end ? Number(await db.row(`DELETE FROM ${source.table} WHERE ${source.line} >= ${end}`)) : 0;
  const deleted = await deleteLines(db, source, [...settled, ...trimmed.totals, ...footer]);
  return { ...trimmed, notes: cut.notes, rowCount: count - beyond - deleted };
}

/** Adds the totals, suspects and remarks among the rows to `trimmed`, and gives the lines of the footer. */
function sortRows(rows: RawRow[], trimmed: Trimmed, source: Source, header: Header, options: ReadOptions): number[] {
  let footer: RawRow[] = [];
  let lastDataLine = header.lastLine;
  for (const row of rows) {
    const followsTotal = [trimmed.totals.at(-1), trimmed.suspects.at(-1)?.line].includes(row.line - 1);
    const suspect = options.totals === 'keep' ? undefined : suspectOf(row, header, followsTotal);
    const isFooter = WRAPPING.test(row.cells.join('')) || (row.line > lastDataLine + 1 && isRemark(row, header));
    if (suspect?.isSure) trimmed.totals.push(row.line);
    else if (suspect) trimmed.suspects.push(suspect);
    else if (isFooter) footer.push(row);
    else {
      checkWidth(row, header, source);
      [footer, lastDataLine] = [[], row.line];
    }
  }
  trimmed.remarks = footer.filter((row) => isRemark(row, header)).map(({ line }) => line);
  return footer.map(({ line }) => line);
}

export async function deleteLines(db: Database, { table, line }: Source, lines: number[]): Promise<number> {
  return lines.length > 0 ? Number(await db.row(`DELETE FROM ${table} WHERE ${isAmong(`(${line})`, lines)}`)) : 0;
}

function squeezed(cells: string[]): string {
  return `nfc_normalize(regexp_replace(concat(${cells}), '[${BLANKS}]', '', 'g'))`;
}

function squeeze(cells: string[]): string {
  return cells.join('').replace(ANY_BLANK, '');
}

/** Deletes the header, what is above it and the empty rows. One cell tells nearly every row from those, cheaply. */
function deleteFiller(db: Database, { table, cells, line }: Source, header: Header): Promise<Extent> {
  const cell = cells[Math.max(0, header.written.findIndex(Boolean))];
  // Apart, each test lets DuckDB pass over whole blocks of rows by their least and greatest value.
  return db.row(`DELETE FROM ${table} WHERE rowid < ${header.lastLine} AND ${line} <= ${header.lastLine};
    DELETE FROM ${table} WHERE (${cell} IS NULL OR ${cell} < '!' OR ${cell} >= '~') AND ${squeezed(cells)} = '';
    SELECT count(*)::INT, coalesce(min(rowid), 0)::INT, coalesce(max(rowid), -1)::INT FROM ${table}`);
}

/** The few rows that take judgement: the last ones, wide ones, repeated headers and possible totals. */
async function oddRows(
  db: Database,
  source: Source,
  header: Header,
  last: number,
  { totals }: ReadOptions,
): Promise<RawRow[]> {
  const { table, cells, line } = source;
  const at = Math.max(0, header.written.findIndex(Boolean));
  const name = literal(header.written[at]?.split(/\s/)[0] || '\n');
  const isRepeat = `if(contains(${cells[at]}, ${name}), ${squeezed(cells)} = ${literal(squeeze(header.written))}, false)`;
  const spare = cells.slice(header.names.length);
  // A total's label is its first cell. It may stand further right in a row with gaps, or in a table of few labels.
  const labels = cells.filter((_, column) => header.sample.some((row) => /label|date/.test(kindOf(row.cells[column]))));
  const hasRoom = labels.length > 3 ? labels.map((one) => `${one} IS NULL`).join(' OR ') : 'true';
  const label = `if(${hasRoom}, concat_ws(chr(10), ${[...new Set([cells[0], ...labels])]}), ${cells[0]})`;
  const isWide = spare.length > 0 && `(coalesce(${spare}) IS NOT NULL AND ${squeezed(spare)} <> '')`;
  const rows = await db.rows<[number, ...string[]]>(`SELECT (${line})::INT, ${cells} FROM ${table}
    WHERE rowid > ${last - FOOTER_ROWS} OR ${isRepeat} OR ${isWide} OR ${totals !== 'keep' && matches(label, TOTAL_WORD)} LIMIT ${MAX_ODD_ROWS}`);
  const odd = rows.map(([at, ...texts]) => rawRow(at, texts)).sort((a, b) => a.line - b.line);
  if (odd.length < MAX_ODD_ROWS) return odd;
  for (const row of odd) checkWidth(row, header, source);
  throw new SkillError(422, `Too many rows of ${source.label} look like totals. Set totals=keep to read them as data.`);
}

function isRemark(row: RawRow, header: Header): boolean {
  const [first = ''] = row.cells;
  return header.names.length > 1 && /[\s:：]/.test(first) && kindOf(first) === 'label' && filledCells(row).length === 1;
}

function checkWidth({ line, cells }: RawRow, { names }: Header, source: Source): void {
  const width = cells.findLastIndex(Boolean) + 1;
  if (width <= names.length) return;
  const problem = `In ${source.label}, ${source.lineWord} ${line} has ${width} values but the header has ${names.length}.`;
  const fix = `Put quotes around any value that contains "${source.separator ?? ','}", or set header_row.`;
  throw new SkillError(422, `${problem} ${fix}`);
}
