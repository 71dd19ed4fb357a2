import { asText } from '../../catalog/templates/expressions.ts';
import { isRecord } from '../../is-record.ts';
import type { Words } from '../../language/line.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import { isFileRef } from '../../store/files/run-files.ts';
import { shownFiles, shownSteps } from '../record/outputs.ts';
import type { Run, Step } from '../record/run.ts';

export type Row = Record<string, unknown>;

/** What goes with a run's answer, beside its words. */
export interface Results {
  /** The skills' own summaries. */
  messages: Words[];
  /** Each output's `text`. */
  texts: string[];
  tables: Row[][];
  files: FileRef[];
}

const MAX_ROWS_SOUGHT = 100;
/** These are what an answer is made from, and never the answer. */
const SOURCES = /^(slack|memory|knowledge|web\.search)\b/;

/** With a model's `wording`, only what it could not see is added, and the last step's tables if it does not use them. */
export function resultsOf(run: Run, wording: string | undefined): Results {
  const all = shownSteps(run);
  const isPassedOn = ({ spec }: Step): boolean => all.some(({ needs }) => needs.includes(spec.name));
  const shown = wording ? all.filter((step) => step.claim?.private && !isPassedOn(step)) : all;
  const dataOf = ({ output }: Step): Row => (isRecord(output) ? output : {});
  const last = all
    .slice(-1)
    .filter((it) => !shown.includes(it) && it.spec.kind === 'call' && !SOURCES.test(it.spec.skill));
  const unsaid = last.flatMap((step) => tablesIn(dataOf(step))).filter((rows) => !isSaid(rows, wording ?? ''));
  return {
    messages: shown.map((step) => (step.bypass ? '' : step.message)).filter(Boolean),
    texts: shown.map(dataOf).flatMap(({ text }) => (typeof text === 'string' && text.trim() ? [text] : [])),
    tables: [...shown.map(dataOf).flatMap(tablesIn), ...unsaid],
    files: shownFiles(run),
  };
}

/** The words have a table of their own, or cite a row by one of its cells. */
function isSaid(rows: Row[], wording: string): boolean {
  const spaced = (text: string): string =>
    ` ${text
      .toLowerCase()
      .replace(/(?<=\d),(?=\d{3})/g, '')
      .replace(/\p{Script=Han}/gu, ' $& ')
      .replace(/[^\p{L}\p{N}]+/gu, ' ')
      .trim()} `;
  const words = spaced(wording);
  const cells = rows
    .slice(0, MAX_ROWS_SOUGHT)
    .flatMap((row) => Object.values(row).map((cell) => spaced(asText(cell).slice(0, 200))));
  return (
    /^\s*\|?[ :]*-{3,}[ :]*\|/m.test(wording) || cells.some((cell) => cell.trim().length > 1 && words.includes(cell))
  );
}

/** The top-level lists of flat objects in a skill's data. */
function tablesIn(data: Row): Row[][] {
  const isCell = (value: unknown): boolean => typeof value !== 'object' || value === null;
  const isRow = (value: unknown): value is Row =>
    isRecord(value) && !isFileRef(value) && Object.values(value).every(isCell);
  return Object.values(data).filter(
    (value): value is Row[] => Array.isArray(value) && value.length > 0 && value.every(isRow),
  );
}

/** The fullest row sets the order, so that a remark which only the first row has does not push the figures aside. */
export function columnsOf(rows: Row[]): string[] {
  const names = rows.map(Object.keys);
  const fullest = names.reduce((most, own) => (own.length > most.length ? own : most), []);
  return [...new Set([fullest, ...names].flat())];
}

/** A row that lacks a column named `constructor` must not answer with `Object`'s. */
export function cellOf(row: Row, column: string): unknown {
  return Object.hasOwn(row, column) ? row[column] : undefined;
}

/** A long fraction, such as a mean, is rounded for the eye. The run keeps every digit. */
export function cellText(row: Row, column: string): string {
  const value = cellOf(row, column);
  const isLong = typeof value === 'number' && Math.abs(value) >= 1 && /\.\d{9,}/.test(String(value));
  return isLong ? value.toFixed(4) : asText(value);
}
