import pg from 'pg';
import type { Rows } from '../rows.ts';

const { BOOL, INT2, INT4, INT8, NUMERIC, FLOAT4, FLOAT8 } = pg.types.builtins;

const PARSERS = new Map<number, (text: string) => string | number | boolean>([
  [BOOL, (text) => text === 't'],
  [INT2, Number],
  [INT4, Number],
  [INT8, exactNumber],
  [NUMERIC, exactNumber],
  [FLOAT4, finiteNumber],
  [FLOAT8, finiteNumber],
]);

/** All else stays as PostgreSQL wrote it: the driver would shift a date into this machine's time zone. */
export const plainValues: pg.CustomTypesConfig = { getTypeParser: (type: number) => PARSERS.get(type) ?? String };

export function flatRows({ fields, rows }: pg.QueryArrayResult): Rows {
  // A join can return two columns named `id`, and an object would keep only the last.
  const names = new Set<string>();
  for (const { name } of fields) {
    let unique = name;
    for (let copy = 2; names.has(unique); copy++) unique = `${name}_${copy}`;
    names.add(unique);
  }
  const columns = [...names];
  return rows.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])));
}

/** A value that would lose digits as a double, such as an 18-digit id, stays text. */
function exactNumber(text: string): number | string {
  const number = Number(text);
  if (!Number.isSafeInteger(Math.trunc(number))) return text;
  const digits = text.includes('.') ? text.replace(/\.?0*$/, '') : text;
  return String(number) === digits ? number : text;
}

/** JSON has no NaN or Infinity. */
function finiteNumber(text: string): number | string {
  return Number.isFinite(Number(text)) ? Number(text) : text;
}
