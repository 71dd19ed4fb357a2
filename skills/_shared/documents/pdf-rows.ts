import type { Piece } from './pdf-file.ts';

/** A gap wider than this, in ems, is between cells and not between words. */
const CELL_GAP_EMS = 0.9;
const WORD_GAP_EMS = 0.15;
/** Text that starts further up than this is the next column of the page, and not the next cell. */
const MAX_CELL_EMS = 8;

export const LIST_MARK = /^(?:[•◦▪■●○·\uf0a7\uf0b7]|[-–](?= |$)|\d{1,2}[.)](?= |$))\s*/;

/** A line of text, or the cells of a table's row. `y` is the baseline of a cell's last line. */
export type Row = [Piece, ...Piece[]];

/** Writers finish a cell before they start the next, so order and position together tell rows from lines. */
export function rowsOf(pieces: Piece[]): Row[] {
  const rows: Row[] = [];
  for (const run of runsOf(pieces)) {
    const row = rows.at(-1);
    const last = row?.at(-1);
    if (row && last && isNextCell(run, last)) {
      if (row.length === 1) takeWrappedLines(rows, row[0], run);
      row.push(run);
    } else if (row && last && row.length > 1 && isNextLine(run, last) && run.x > right(row.at(-2) ?? last)) {
      Object.assign(last, joinedLines(last, run));
    } else rows.push([run]);
  }
  return rows;
}

/** Pieces that follow each other on one line, joined. */
export function runsOf(pieces: Piece[], maxGapEms = CELL_GAP_EMS): Piece[] {
  const runs: Piece[] = [];
  for (const piece of pieces) {
    const run = runs.at(-1);
    const em = Math.max(piece.size, run?.size ?? 0);
    const gapEms = run ? (piece.x - right(run)) / em : 0;
    const isNear = gapEms < maxGapEms || (gapEms < 3 && run?.text.replace(LIST_MARK, '') === '');
    if (run && isNear && piece.x >= run.x && Math.abs(piece.y - run.y) < em / 2) {
      run.text += (gapEms > WORD_GAP_EMS ? ' ' : '') + piece.text;
      run.width = right(piece) - run.x;
    } else runs.push({ ...piece });
  }
  return runs.map((run) => ({ ...run, text: run.text.replace(/\s+/g, ' ').trim() }));
}

export function right({ x, width }: Piece): number {
  return x + width;
}

export function isNextLine(below: Piece, above: Piece): boolean {
  return below.y > above.y && below.y - above.y < 1.7 * above.size;
}

/** Chinese wraps without a space. */
export function joinedLines(above: Piece, below: Piece): Piece {
  const space = /^[\u3000-\u9fff\uff00-\uffef]{2}$/.test(above.text.slice(-1) + below.text[0]) ? '' : ' ';
  const x = Math.min(above.x, below.x);
  const width = Math.max(right(above), right(below)) - x;
  return { ...above, text: above.text + space + below.text, x, y: below.y, width };
}

function isNextCell(run: Piece, last: Piece): boolean {
  const riseEms = (last.y - run.y) / last.size;
  return run.x > right(last) && riseEms > -0.9 && riseEms < MAX_CELL_EMS;
}

/** Until the second cell came, the wrapped lines of the first looked like rows of their own. */
function takeWrappedLines(rows: Row[], first: Piece, second: Piece): void {
  for (let above = rows.at(-2); above?.length === 1; above = rows.at(-2)) {
    const [line] = above;
    const isBeside = line.y > second.y - 0.9 * line.size && line.y <= first.y && right(line) < second.x;
    if (!isBeside) return;
    Object.assign(first, joinedLines(line, first));
    rows.splice(-2, 1);
  }
}
