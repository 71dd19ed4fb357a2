import { matches } from './database.ts';

const FORMULA_START = /^'*[\s　]*[=+\-@＝＋－＠]/;
const HARMLESS = /^-(?:\d+(?:\.\d+)?)?$/;
/** In some countries Excel starts a new cell at a bare semicolon. */
const NEEDS_QUOTES = /[",;\t\r\n]/;

/** Text as a CSV field, with an apostrophe before what a spreadsheet would run. A negative number stays a number. */
export function fieldSql(text: string): string {
  const guarded = `if(${matches(text, FORMULA_START)} AND NOT ${matches(text, HARMLESS)}, '''', '') || ${text}`;
  return `CASE WHEN ${matches(text, NEEDS_QUOTES)} THEN '"' || replace(${guarded}, '"', '""') || '"'
    WHEN ${text} >= 'A' AND ${text} < '~' THEN ${text} ELSE ${guarded} END`;
}

export function isPlainText(text: string): boolean {
  return !FORMULA_START.test(text) && !NEEDS_QUOTES.test(text);
}

/** Takes the apostrophe off again, so that one skill's file gives the next the same values. */
export function unguarded(text: string): string {
  return text.startsWith("'") && FORMULA_START.test(text) ? text.slice(1) : text;
}

export function unguardedSql(text: string): string {
  return `if(${text} ^@ '''' AND ${matches(text, FORMULA_START)}, ${text}[2:], ${text})`;
}
