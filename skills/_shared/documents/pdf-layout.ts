import { element, tableOf } from './html.ts';
import type { Piece } from './pdf-file.ts';
import { isNextLine, joinedLines, LIST_MARK, type Row, right, rowsOf } from './pdf-rows.ts';
import { struckAsHtml } from './pdf-strikes.ts';

/** The size of the font that most of the text is in. */
export function bodySize(pieces: Piece[]): number {
  const lengths = new Map<number, number>();
  for (const { size, text } of pieces)
    lengths.set(Math.round(size), (lengths.get(Math.round(size)) ?? 0) + text.length);
  return [...lengths].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 0;
}

/** A PDF has only positions. Large text is taken as a heading, and rows whose cells line up as a table. */
export function pageHtml(pieces: Piece[], body: number): string {
  const rows = rowsOf(pieces);
  const isTabular = rows.map((row, at) => row.length > 1 || isLoneCell(row[0], rows[at - 1], rows[at + 1]));
  const groups: Row[][] = [];
  for (const [at, row] of rows.entries()) {
    if (isTabular[at] === isTabular[at - 1]) groups.at(-1)?.push(row);
    else groups.push([row]);
  }
  return struckAsHtml(groups.map((rows) => tableHtml(rows) ?? textHtml(rows.map(asLine), body)).join(''));
}

/** A row of a table in which only one cell is filled: close between two others, and within one column. */
function isLoneCell(cell: Piece, above: Piece[] = [], below: Piece[] = []): boolean {
  const fits = (row: Piece[]): boolean =>
    row.length > 1 &&
    row.some(({ y, size }) => Math.abs(y - cell.y) < 2.2 * size && Math.abs(cell.size / size - 1) < 0.1) &&
    row.filter((other) => other.x < right(cell) && cell.x < right(other)).length < 2;
  return fits(above) && fits(below);
}

function tableHtml(rows: Row[]): string | undefined {
  if (rows.length < 2 || rows[0]?.length === 1) return undefined;
  // A row with fewer cells may have one that spans columns, so the fullest rows say where columns end.
  const most = Math.max(...rows.map((row) => row.length));
  const ends: number[] = [];
  const cells = rows.filter((row) => row.length === most).flat();
  for (const cell of cells.sort((a, b) => a.x - b.x)) {
    const end = ends.at(-1) ?? Number.NEGATIVE_INFINITY;
    if (cell.x > end) ends.push(right(cell));
    else ends[ends.length - 1] = Math.max(end, right(cell));
  }
  if (ends.length < 2) return undefined;
  const columnOf = ({ x }: Piece): number => ends.slice(0, -1).filter((end) => end < x).length;
  const inColumn = (row: Row, column: number): Piece[] => row.filter((cell) => columnOf(cell) === column);
  return tableOf(rows.map((row) => ends.map((_, column) => textOf(inColumn(row, column)))));
}

function textHtml(lines: Piece[], body: number): string {
  const blocks: Piece[] = [];
  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1];
    const block = blocks.at(-1);
    const column = lines.slice(Math.max(0, index - 40), index + 40).filter(({ x }) => above && x < right(above));
    const isFull =
      above && right(above) > Math.max(...column.map(right)) - 8 * above.size && above.width > 16 * above.size;
    const goesOn = above && (isNextLine(line, above) || (line.x > right(above) && /^\p{Ll}/u.test(line.text)));
    const wraps = isFull && goesOn && Math.abs(line.size / above.size - 1) < 0.1;
    if (block && wraps && !LIST_MARK.test(line.text)) Object.assign(block, joinedLines(block, line));
    else blocks.push({ ...line });
  }
  const html = blocks.map((block) => blockHtml(block, body)).join('');
  return html.replace(/<\/ul><ul>|<\/ol><ol start="\d+">/g, '');
}

function blockHtml({ text, size }: Piece, body: number): string {
  const isBullet = LIST_MARK.test(text) && !/^\d/.test(text);
  if (size > 1.15 * body && text.length < 150 && !isBullet) return element(size > 1.6 * body ? 'h1' : 'h2', text);
  if (!LIST_MARK.test(text)) return element('p', text);
  const item = element('li', text.replace(LIST_MARK, ''));
  return /^\d/.test(text) ? `<ol start="${Number.parseInt(text, 10)}">${item}</ol>` : `<ul>${item}</ul>`;
}

function asLine(row: Row): Piece {
  return { ...row[0], text: textOf(row) };
}

function textOf(cells: Piece[]): string {
  return cells.map(({ text }) => text).join(' ');
}
