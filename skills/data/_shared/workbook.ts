import { type CellObject, utils, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { counted, SkillError } from 'skillhand/skill';
import { listed } from '../../_shared/wording.ts';
import { kindOf } from './header.ts';
import type { ReadOptions } from './options.ts';
import { cellWriter } from './sheet-cell.ts';
import { type Origin, tidy } from './source.ts';
import { openWorkbook } from './workbook-file.ts';

/** A formula over its own column alone, once each reference to that is written as #. */
const SUMMARY =
  /^\+?(?:(?:SUM|AVERAGE|MEDIAN|MIN|MAX|COUNTA?|SUBTOTAL)\((?:\d+,)?(?:#[,;]?)+\)|#(?:[-+]#)+)$|^SUBTOTAL\(\d+,\w*\[/i;

export interface Sheet extends Origin {
  sheet: string;
  rows: string[][];
  isHidden: boolean;
  /** Filled cells, leaving out the rows that hold only a title or a remark. */
  tableCells: number;
}

type Cells = Pick<Sheet, 'rows' | 'notes' | 'summaries'>;

/** Every sheet of an XLSX, XLSB, XLS or ODS workbook, but for chart tabs. */
export function readSheets(bytes: Buffer, name: string, options: ReadOptions): Sheet[] {
  const book = openWorkbook(bytes, name);
  return book.SheetNames.flatMap((sheet, at) => {
    const cells = book.Sheets[sheet];
    if (!cells || cells['!type'] === 'chart') return [];
    const label = book.SheetNames.length > 1 ? `${name} (sheet ${sheet})` : name;
    const read = readRows(cells, book, label, options);
    const widths = read.rows.map((row) => row.filter(Boolean).length).filter((width) => width > 1);
    const tableCells = widths.length > 1 ? widths.reduce((sum, width) => sum + width) : 0;
    return { label, lineWord: 'row', sheet, ...read, tableCells, isHidden: !!book.Workbook?.Sheets?.[at]?.Hidden };
  });
}

/** The named sheet, or else the visible ones with a table. If one is wanted, only a far larger first is not asked about. */
export function chooseSheets(sheets: Sheet[], name: string, wanted: string | undefined, takesAll: boolean): Sheet[] {
  const names = (some: Sheet[]): string => listed(some.map((it) => it.sheet + (it.isHidden ? ' (hidden)' : '')));
  if (wanted !== undefined) {
    const named = sheets.find(({ sheet }) => tidy(sheet).toLowerCase() === tidy(wanted).toLowerCase());
    const found = named ?? sheets[Number(wanted) - 1];
    if (!found) throw new SkillError(400, `${name} has no sheet "${wanted}". Its sheets are: ${names(sheets)}.`);
    return [found];
  }
  const visible = sheets.filter(({ isHidden, rows }) => !isHidden && rows.some((row) => row.some(Boolean)));
  const tables = visible.some(({ tableCells }) => tableCells > 0) ? visible.filter((it) => it.tableCells > 0) : visible;
  const [first, ...later] = tables;
  if (!first) throw new SkillError(422, `${name} is empty, as far as it shows. Its sheets are: ${names(sheets)}.`);
  if (!takesAll && later.some(({ tableCells }) => tableCells * 2 >= first.tableCells)) {
    const question = `Pick one, as in sheet="${first.sheet}".`;
    throw new SkillError(422, `${name} has tables on several sheets: ${names(tables)}. ${question}`);
  }
  const chosen = takesAll ? tables : [first];
  const others = sheets.filter((it) => !chosen.includes(it) && it.rows.length > 1);
  if (others.length > 0) first.notes.push(`Did not read ${names(others)} in ${name} (sheet picks another).`);
  return chosen;
}

function readRows(sheet: WorkSheet, book: WorkBook, label: string, options: ReadOptions): Cells {
  const data: (CellObject | undefined)[][] = sheet['!data'] ?? [];
  const write = cellWriter(book.Workbook?.WBProps?.date1904 === true);
  const formulas = data.flatMap((row) => row.filter((cell) => cell?.f));
  // Programs that write a workbook without working it out leave no value, or else 0 and a request to recalculate.
  const areAllZero = formulas.every((cell) => !cell?.v) && Reflect.get(book.Workbook ?? {}, 'CalcPr')?.fullCalcOnLoad;
  const unsaved = new Set(formulas.filter((cell) => cell?.t === 'z' || (cell?.t === 'n' && /1|true/.test(areAllZero))));
  const textOf = (cell?: CellObject): string => (unsaved.has(cell) ? `=${cell?.f}` : cell ? write(cell) : '');
  const rows = Array.from(data, (row = []) => row.map(textOf));

  for (const { s: start, e: end } of sheet['!merges'] ?? []) {
    const text = rows[start.r]?.[start.c] ?? '';
    // A label holds for each row that it spans. An amount would be counted again, unless it is the rows' key.
    if (kindOf(text) === 'number' && start.c > (rows[start.r]?.findIndex(Boolean) ?? 0)) continue;
    for (const row of rows.slice(start.r + 1, end.r + 1)) row[start.c] = text;
  }
  // The rows of a folded outline are the details behind its subtotals, so they count.
  const states = options.hidden_rows === 'keep' ? [] : (sheet['!rows'] ?? []);
  const hidden = rows.filter((row, at) => states[at]?.hidden && !states[at].level && row.some(Boolean));
  for (const row of hidden) row.length = 0;

  const errors = data.flatMap((row) => row.filter((cell) => cell?.t === 'e'));
  const [formula, row] = [counted(unsaved.size, 'formula'), counted(hidden.length, 'hidden row')];
  const notes = [
    unsaved.size > 0 ? `${label} has ${formula} with no saved value. Open it in Excel and save it.` : [],
    errors[0]
      ? `${label} has ${counted(errors.length, 'error')}, such as ${write(errors[0])}, which no figure counts.`
      : [],
    hidden.length > 0 ? `Left out ${row} of ${label} (hidden_rows=keep reads them).` : [],
  ].flat();
  const summaries = data.flatMap((cells, at) => (rows[at]?.length && isSummary(cells) ? at + 1 : []));
  const trimmed = rows.map((all) => Array.from(all.slice(0, all.findLastIndex(Boolean) + 1), (it = '') => it));
  return { rows: trimmed, notes, summaries };
}

/** Whether the row is worked out from other rows, whatever its label says, and holds no number of its own. */
function isSummary(cells: (CellObject | undefined)[]): boolean {
  const own = (column: string): RegExp =>
    new RegExp(`(?<![\\w$])\\$?${column}\\$?\\d+(?::\\$?${column}\\$?\\d+)?`, 'g');
  const sumsUp = (cell: CellObject | undefined, at: number): unknown =>
    cell?.f && SUMMARY.test(cell.f.replace(own(utils.encode_col(at)), '#'));
  return cells.every((cell) => cell?.t !== 'n' || cell.f) && cells.some(sumsUp);
}
