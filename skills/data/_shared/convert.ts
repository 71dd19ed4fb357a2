import { type Database, listOf, literal, matches } from './database.ts';
import { CLOCK } from './dates.ts';
import { unguardedSql } from './formula-guard.ts';
import { powerOf } from './numbers.ts';
import { type Source, shown, TYPED, tidySql } from './source.ts';
import type { Form, Survey } from './survey.ts';

/** How a column's cells are read. A cell that only the other order or mark fits is read by that. */
export type Reading = 'text' | 'dmy' | 'mdy' | 'point' | 'comma';

export function formValue({ text, date, number }: Form, reading: Reading): string | undefined {
  if (reading === 'text') return shown(text) || undefined;
  if (reading === 'dmy' || reading === 'mdy') return date?.[reading] ?? date?.dmy ?? date?.mdy;
  return number?.[reading] ?? number?.point ?? number?.comma;
}

/** `formValue` in SQL, for every cell. A clean column is left as it is, and one of few values is looked up. */
export async function valuesSql(db: Database, source: Source, survey: Survey, reading: Reading): Promise<string> {
  const { cell, key, forms } = survey;
  const values = forms.map((form) => formValue(form, reading));
  if (forms.every((form, at) => values[at] === form.written && form.key !== 'text:untidy')) return cell;
  if (key === cell) return lookUp(db, survey, values);
  if (reading === 'text')
    return `replace(${source.separator ? unguardedSql(tidySql(cell)) : tidySql(cell)}, '${TYPED}', '')`;
  if (reading === 'dmy' || reading === 'mdy') {
    const clock = `regexp_extract(${cell}, ${literal(CLOCK.source)})`;
    return `regexp_replace(${await lookUp(db, survey, values)}, ${literal(CLOCK.source)}, ${clock} || if(strlen(${clock}) = 3, ':00', ''))`;
  }
  const ways = numberWays(survey, reading);
  const distinct = [...new Set(ways)];
  if (distinct.length === 1) return String(distinct[0]);
  const positions = ways.map((sql) => distinct.indexOf(sql));
  const way = await lookUp(db, survey, positions);
  return `CASE ${way} ${distinct.map((sql, at) => `WHEN '${at}' THEN ${sql}`).join(' ')} END`;
}

/** The dates that a spreadsheet means by counts of days. */
export function serialsSql(days: string): string {
  return `replace((DATE '1899-12-30' + to_seconds(round((${days})::DOUBLE * 86400)))::VARCHAR, ' 00:00:00', '')`;
}

/** An enum is a hash lookup that, unlike a join, keeps the rows in order. */
async function lookUp(db: Database, { key, forms }: Survey, values: unknown[]): Promise<string> {
  const keys = db.newName();
  await db.rows(`CREATE TYPE ${keys} AS ENUM (SELECT unnest(${listOf(forms.map((form) => form.key))}))`);
  return `${listOf(values)}[enum_code(TRY_CAST(${key} AS ${keys})) + 1]`;
}

/** SQL for the numbers of each form. Most columns need the same for all of theirs. */
function numberWays({ cell: given, forms }: Survey, mark: 'point' | 'comma'): string[] {
  const characters = [...new Set(forms.flatMap(({ number, written }) => (number ? [...written] : [])))];
  const has = (pattern: RegExp): boolean => characters.some((one) => pattern.test(one));
  const cell = has(/[０-９．，]/) ? `translate(${given}, '０１２３４５６７８９．，', '0123456789.,')` : given;
  const sign = has(/[-−–－(（]/) ? `if(${matches(cell, /^\D*[-−–－(（]|[-−–－]\D*$/)}, '-', '') || ` : '';
  const dress = characters.map((one) => ({ '．': '.', '，': ',' })[one] ?? one).filter((one) => /[^\d０-９]/.test(one));
  return forms.map(({ number, text }) => {
    if (!number) return 'NULL';
    if (/\d[eE][-+]?\d/.test(text)) {
      const power = `replace(regexp_extract(${cell}, '[\\d.,]+[eE][-+]?\\d+'), ',', '.')`;
      const decimals = Math.min((number.point ?? number.comma)?.split('.')[1]?.length ?? 0, 37);
      return `${sign}coalesce(TRY_CAST(${power} AS DECIMAL(38, ${decimals}))::VARCHAR, ${power})`;
    }
    const kept = text.endsWith(TYPED) || !number.comma || (number.point && mark === 'point') ? '.' : ',';
    const bare = dress.reduce((sql, one) => (one === kept ? sql : `replace(${sql}, ${literal(one)}, '')`), cell);
    const digits = `${/^\D*[.,]/.test(text) ? "'0' || " : ''}${kept === ',' ? `replace(${bare}, ',', '.')` : bare}`;
    if (!powerOf(text)) return sign + digits;
    const places = (kept === ',' ? number.comma : number.point)?.split('.')[1]?.length ?? 0;
    return `${sign}TRY_CAST(${digits} || 'e${powerOf(text)}' AS DECIMAL(38, ${Math.min(places, 20)}))::VARCHAR`;
  });
}
