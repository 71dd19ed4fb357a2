import { SkillError } from 'skillhand/skill';
import { type Database, isAmong, literal, matches } from './database.ts';
import { filledCells, type Header, kindOf, rawRow, WRAPPING } from './header.ts';
import type { ReadOptions } from './options.ts';
import { BLANKS, type RawRow, type Source } from './source.ts';
import { type Suspect, suspectOf, TOTAL_WORD } from './totals.ts';

const FOOTER_ROWS = 30;
const MAX_ODD_ROWS = 200_000;

/** The lines that were left out although they held something, and those that only their sums can settle. */
interface Trimmed {
  totals: number[];
  remarks: number[];
  suspects: Suspect[];
}

/** Deletes all but the rows of data: titles, empty rows, repeated headers, plain totals and closing remarks. */
export async function trimToBody(db: Database, source: Source, header: Header, options: ReadOptions): Promise<Trimmed> {
  const summaries = new Set(
    options.totals === 'keep' ? [] : source.summaries?.filter((line) => line > header.lastLine),
  );
  const trimmed: Trimmed = { totals: [...summaries], remarks: [], suspects: [] };
  if (source.header) return trimmed;
  let footer: RawRow[] = [];
  let lastDataLine = header.lastLine;
  for (const row of await oddRows(db, source, header, options)) {
    if (summaries.has(row.line)) continue;
    const followsTotal = [trimmed.totals.at(-1), trimmed.suspects.at(-1)?.line].includes(row.line - 1);
    const suspect = options.totals === 'keep' ? undefined : suspectOf(row, header, followsTotal);
    const isFooter = WRAPPING.test(row.cells.join('')) || (row.line > lastDataLine + 1 && isRemark(row, header));
    if (suspect?.isSure || (suspect?.isBare && options.totals === 'skip')) trimmed.totals.push(row.line);
    else if (suspect) trimmed.suspects.push(suspect);
    else if (isFooter) footer.push(row);
    else {
      checkWidth(row, header, source);
      [footer, lastDataLine] = [[], row.line];
    }
  }
  trimmed.remarks = footer.filter((row) => isRemark(row, header)).map(({ line }) => line);
  await deleteLines(db, source, [...trimmed.totals, ...footer.map(({ line }) => line)]);
  return trimmed;
}

export async function deleteLines(db: Database, { table, line }: Source, lines: number[]): Promise<void> {
  if (lines.length > 0) await db.rows(`DELETE FROM ${table} WHERE ${isAmong(`(${line})`, lines)}`);
}

/** Deletes the filler, and gives the few rows that take judgement: the last ones, wide ones and possible totals. */
async function oddRows(db: Database, source: Source, header: Header, { totals }: ReadOptions): Promise<RawRow[]> {
  const { table, cells, line } = source;
  const squeezed = (some: string[]): string => `nfc_normalize(regexp_replace(concat(${some}), '[${BLANKS}]', '', 'g'))`;
  const squeeze = (text: string): string => literal(text.replace(new RegExp(`[${BLANKS}]`, 'g'), ''));
  // One cell tells nearly every row from filler, at a fraction of the cost of all.
  const at = Math.max(0, header.written.findIndex(Boolean));
  const [cell, name] = [cells[at], literal(header.written[at]?.slice(0, 12) || '\n')];
  await db.rows(`DELETE FROM ${table} WHERE CASE WHEN ${line} <= ${header.lastLine} THEN true
    WHEN ${cell} >= '!' AND ${cell} < '~' AND NOT ${cell} ^@ ${name} THEN false
    ELSE ${squeezed(cells)} IN ('', ${squeeze(header.written.join(''))}) END`);

  const spare = cells.slice(header.names.length);
  // A total's label is its first cell. It may stand further right in a row with gaps, or in a table of few labels.
  const labels = cells.filter((_, column) => header.sample.some((row) => /label|date/.test(kindOf(row.cells[column]))));
  const hasRoom = labels.length > 3 ? labels.map((one) => `${one} IS NULL`).join(' OR ') : 'true';
  const label = `if(${hasRoom}, concat_ws(chr(10), ${[...new Set([cells[0], ...labels])]}), ${cells[0]})`;
  const isWide = spare.length > 0 && `(coalesce(${spare}) IS NOT NULL AND ${squeezed(spare)} <> '')`;
  const rows = await db.rows<[number, ...string[]]>(`SELECT (${line})::INT, ${cells} FROM ${table}
    WHERE rowid > (SELECT max(rowid) FROM ${table}) - ${FOOTER_ROWS} OR ${isWide} OR ${totals !== 'keep' && matches(label, TOTAL_WORD)} LIMIT ${MAX_ODD_ROWS}`);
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
