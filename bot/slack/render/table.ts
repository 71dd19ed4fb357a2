import type { KnownBlock } from '@slack/types';
import { cellOf, cellText, columnsOf, type Row } from '../../engine/report/results.ts';
import type { Translate } from '../../language/line.ts';
import { shorten } from '../../shorten.ts';
import { context } from './blocks.ts';

const MAX_ROWS = 30;
const MAX_COLUMNS = 20;
/** A few rows with prose in one column, such as quoted passages, are worth more whole than all shown. */
const CELL_LENGTH = { usual: 300, prose: 1_000 };
const MAX_PROSE_ROWS = 10;
const WRAP_LENGTH = 60;
const MAX_CHARACTERS = 4_000;

export function renderTable(t: Translate, rows: Row[]): { blocks: KnownBlock[]; isCut: boolean } {
  const allColumns = columnsOf(rows);
  const columns = allColumns.slice(0, MAX_COLUMNS);
  if (columns.length === 0) return { blocks: [], isCut: false };

  const isLong = (column: string): boolean => rows.some((row) => cellText(row, column).length > CELL_LENGTH.usual);
  const isProse = rows.length <= MAX_PROSE_ROWS && columns.filter(isLong).length === 1;
  const cellLength = CELL_LENGTH[isProse ? 'prose' : 'usual'];

  const shown: string[][] = [];
  let characters = 0;
  for (const row of rows.slice(0, MAX_ROWS)) {
    const cells = columns.map((column) => cellText(row, column));
    characters += cells.reduce((sum, cell) => sum + Math.min(cell.length, cellLength), 0);
    if (characters > MAX_CHARACTERS) break;
    shown.push(cells);
  }

  const settingsOf = (column: string, index: number): { align: 'left' | 'right'; is_wrapped: boolean } => ({
    align: rows.every((row) => typeof (cellOf(row, column) ?? 0) === 'number') ? 'right' : 'left',
    is_wrapped: shown.some((cells) => (cells[index]?.length ?? 0) > WRAP_LENGTH),
  });
  const table: KnownBlock = {
    type: 'table',
    column_settings: columns.map(settingsOf),
    // Raw text is never parsed, and may not be empty.
    rows: [columns, ...shown].map((cells) =>
      cells.map((cell) => ({ type: 'raw_text', text: shorten(cell, cellLength) || '–' })),
    ),
  };
  const isPartial = shown.length < rows.length || columns.length < allColumns.length;
  const note = context(
    t('answer.tablePart', {
      rows: shown.length,
      allRows: rows.length,
      columns: columns.length,
      allColumns: allColumns.length,
    }),
  );
  return {
    blocks: isPartial ? [table, note] : [table],
    isCut: isPartial || shown.flat().some((cell) => cell.length > cellLength),
  };
}
