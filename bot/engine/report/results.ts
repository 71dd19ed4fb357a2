import { isRecord } from '../../catalog/registry/json-schema.ts';
import { asText } from '../../catalog/templates/expressions.ts';
import type { Words } from '../../language/line.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import { isFileRef } from '../../store/files/run-files.ts';
import { shownFiles, shownSteps } from '../record/outputs.ts';
import type { Run } from '../record/run.ts';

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

/** With `isWorded`, a model has put the results into words, so only the last step's tables are added. */
export function resultsOf(run: Run, isWorded: boolean): Results {
  const shown = shownSteps(run);
  const outputs = shown.map(({ output }) => (isRecord(output) ? output : {}));
  return {
    messages: shown.map((step) => (step.bypass ? '' : step.message)).filter(Boolean),
    texts: isWorded ? [] : outputs.flatMap(({ text }) => (typeof text === 'string' && text.trim() ? [text] : [])),
    tables: (isWorded ? outputs.slice(-1) : outputs).flatMap(tablesIn),
    files: shownFiles(run),
  };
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
