import { rm, writeFile } from 'node:fs/promises';
import { SkillError } from 'skillhand/skill';
import { type Database, literal } from './database.ts';
import { usualWidth } from './header.ts';
import { MAX_COLUMNS } from './options.ts';
import { FILLER, type Grid, type Source, tooLarge } from './source.ts';

/** On a tie the earlier wins, because commas also turn up inside numbers and names. */
const SEPARATORS = ['\t', ';', '|', ','];
const [LF, CR] = [10, 13];
const HEAD_BYTES = 64 * 1024;
const quotedField = (inside: string): RegExp => new RegExp(`(?<=^|[\\t;|,]) *"${inside}"(?= *(?:$|[\\t;|,]))`, 'gm');
const QUOTED = quotedField('[^"]*(?:""[^"]*)*');
const BACKSLASHED = quotedField('[^"\\\\]*(?:\\\\[^][^"\\\\]*)*');
/** DuckDB drops a row whose quote is never closed, and all after it. This last row shows that it did not. */
const END = FILLER.repeat(2);

/** Takes UTF-8. A file that keeps to the standard is read by DuckDB alone, and any other is first rewritten. */
export async function csvSource(db: Database, label: string, utf8: Buffer): Promise<Source> {
  const bytes = standardised(utf8);
  // Separators inside quotes say nothing about the dialect.
  const lines = bytes.toString('utf8', 0, HEAD_BYTES).replace(QUOTED, 'x').split('\n');
  const separator = findSeparator(lines);
  const widths = lines.map((line) => line.split(separator).length);
  const padsQuotes = bytes.includes('"') && new RegExp(`[\n${separator}] {2,}"`).test(bytes.toString('latin1'));
  const standard = padsQuotes ? undefined : await loadStandard(db, label, bytes, separator, widths);
  const grid = standard ?? (await loadRows(db, label, await parseLoosely(bytes, label, separator)));
  return { label, lineWord: 'line', separator, notes: [], ...(bytes.includes('"') ? await byLines(db, grid) : grid) };
}

export async function loadRows(db: Database, label: string, rows: string[][]): Promise<Grid> {
  const lines = rows.map((row) => `"${row.map((cell) => cell.replaceAll('"', '""')).join('","')}"`);
  const widths = rows.map((row) => row.length);
  const grid = await loadStandard(db, label, Buffer.from(lines.join('\n').replaceAll('\0', '')), ',', widths);
  if (!grid) throw new SkillError(413, `${label} has a row over 2 MB, which is the limit.`);
  return grid;
}

/** One kind of line end, no empty line, no NUL, and quotes escaped by doubling. */
function standardised(given: Buffer): Buffer {
  let bytes = given.toString('hex', 0, 3) === 'efbbbf' ? given.subarray(3) : given;
  if (bytes.includes('\\') && bytes.includes('\\"')) {
    const text = bytes.toString();
    const strayQuotes = (field: RegExp): number => text.replace(field, '').replace(/[^"]+/g, '').length;
    const doubled = (): string => text.replace(/\\([\\"])/g, (_, escaped) => (escaped === '"' ? '""' : escaped));
    if (strayQuotes(BACKSLASHED) < strayQuotes(QUOTED)) bytes = Buffer.from(doubled());
  }
  if (bytes[0] !== LF && !bytes.includes(CR) && !bytes.includes(0) && !bytes.includes('\n\n')) return bytes;
  // Several times as fast as replacing in a string. The room that is not written to costs no memory.
  const mended = Buffer.allocUnsafe(bytes.length * 4);
  let size = 0;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte === 0 || (byte === CR && bytes[at + 1] === LF)) continue;
    if ((byte === CR || byte === LF) && (size === 0 || mended[size - 1] === LF)) size += mended.write(FILLER, size);
    mended[size++] = byte === CR ? LF : byte;
  }
  return mended.subarray(0, size);
}

/** The separator that splits the most lines into the same number of fields. */
function findSeparator(lines: string[]): string {
  const filled = lines.filter((line) => /[^\s;|,]/.test(line) && line !== FILLER);
  let best = { separator: ',', lines: 0 };
  for (const separator of SEPARATORS) {
    const widths = filled.slice(0, 100).map((line) => line.split(separator).length);
    const splitWidths = widths.filter((width) => width > 1);
    const usual = usualWidth(splitWidths);
    const agreeing = splitWidths.filter((width) => width === usual).length;
    if (agreeing > best.lines && splitWidths.length * 3 > widths.length) best = { separator, lines: agreeing };
  }
  return best.separator;
}

/** Undefined if the bytes break the standard. DuckDB's lenient mode is no help then, as it loses cells unsaid. */
async function loadStandard(
  db: Database,
  label: string,
  bytes: Buffer,
  separator: string,
  widths: number[],
): Promise<Grid | undefined> {
  const width = widths.reduce((most, one) => Math.max(most, one), 1);
  if (width > MAX_COLUMNS) throw tooLarge(label, MAX_COLUMNS, 'columns');
  const cells = Array.from({ length: width }, (_, at) => `c${at}`);
  const [table, path] = [db.newName(), db.path('grid.csv')];
  await writeFile(path, [bytes, `\n${END}\n`]);
  const load = (parallel: boolean): Promise<[number, boolean][]> =>
    db.rows(`CREATE TABLE ${table} AS FROM read_csv(${literal(path)}, auto_detect = false, header = false,
        columns = {${cells.map((cell) => `${cell}: 'VARCHAR'`)}}, delim = '${separator}', quote = '"', escape = '"',
        nullstr = ['', '${FILLER}'], null_padding = true, parallel = ${parallel});
      SELECT count(*)::INT, max(rowid) = max(rowid) FILTER (c0 = '${END}') FROM ${table}`);
  const [[size = 0, isWhole = false] = []] = await load(true)
    .catch((error) => (/quoted new lines/.test(error) ? load(false) : Promise.reject(error)))
    .catch((error) => (/CSV (Error|Parser)/.test(error) ? [] : Promise.reject(error)))
    .finally(() => rm(path));
  return isWhole ? { table, cells, size, widths, line: 'rowid + 1' } : undefined;
}

/** A field with line ends in it moves the rows below it down, as an editor counts. */
async function byLines(db: Database, grid: Grid): Promise<Grid> {
  const [table, row] = [db.newName(), `concat(${grid.cells})`];
  if ((await db.rows(`FROM ${grid.table} WHERE contains(${row}, chr(10)) LIMIT 1`)).length === 0) return grid;
  const extra = `(strlen(${row}) - strlen(replace(${row}, chr(10), '')))`;
  await db.rows(`CREATE TABLE ${table} AS SELECT *, (sum(1 + ${extra}) OVER (ROWS UNBOUNDED PRECEDING) - ${extra})::INT AS line
    FROM ${grid.table}; DROP TABLE ${grid.table}`);
  return { ...grid, table, line: 'line' };
}

/** Takes quotes in the middle of a field, and rows of any width. */
async function parseLoosely(bytes: Buffer, label: string, delimiter: string): Promise<string[][]> {
  const { parse } = await import('csv-parse/sync');
  let line = 1;
  const on_record = (record: string[], { lines }: { lines: number }): string[] => {
    line = lines + 1;
    return record;
  };
  try {
    return parse(bytes, { delimiter, relax_column_count: true, relax_quotes: true, ltrim: true, on_record });
  } catch (error) {
    const problem = `${label} has a quote that is never closed, from about line ${line}.`;
    throw new SkillError(422, `${problem} Fix that line, or export the file again.`, { cause: error });
  }
}
