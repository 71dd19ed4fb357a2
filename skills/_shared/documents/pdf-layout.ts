import { element, tableOf } from './html.ts';
import type { Piece } from './pdf-file.ts';
import { isNextLine, joinedLines, LIST_MARK, type Row, right, rowsOf } from './pdf-rows.ts';

/** The size of the font that most of the text is in. */
export function bodySize(pieces: Piece[]): number {
  const lengths = new Map<number, number>();
  for (const { size, text } of pieces)
    lengths.set(Math.round(size), (lengths.get(Math.round(size)) ?? 0) + text.length);
  return [...lengths].sort(([, a], [, b]) => b - a)[0]?.[0] ?? 0;
}

/** A PDF has only positions. Large text is taken as a heading, and rows whose cells line up as a table. */
export function pageHtml(pieces: Piece[], body: number): string {
  const groups: Row[][] = [];
  for (const row of rowsOf(pieces)) {
    const group = groups.at(-1);
    const above = group?.at(-1);
    if (above && above.length > 1 === row.length > 1) group?.push(row);
    else groups.push([row]);
  }
  return groups.map((rows) => tableHtml(rows) ?? textHtml(rows.map(asLine), body)).join('');
}

function tableHtml(rows: Row[]): string | undefined {
  if (rows.length < 2 || rows.some((row) => row.length < 2)) return undefined;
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
  const margin = Math.max(...lines.map(right));
  const blocks: Piece[] = [];
  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1];
    const block = blocks.at(-1);
    const isFull = above && right(above) > margin - 8 * above.size && above.width > 16 * above.size;
    const wraps = isFull && isNextLine(line, above) && Math.abs(line.size / above.size - 1) < 0.1;
    if (block && wraps && !LIST_MARK.test(line.text)) Object.assign(block, joinedLines(block, line));
    else blocks.push({ ...line });
  }
  const html = blocks.map((block) => blockHtml(block, body)).join('');
  return html.replace(/<\/ul><ul>|<\/ol><ol start="\d+">/g, '');
}

function blockHtml({ text, size }: Piece, body: number): string {
  if (size > 1.15 * body && text.length < 150) return element(size > 1.6 * body ? 'h1' : 'h2', text);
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
