import { SkillError } from 'skillhand/skill';
import { listed } from '../../_shared/wording.ts';
import type { Table } from '../_shared/table.ts';
import type { Input } from './skill.ts';

const DIVIDES_BY_100 = /\/\s*100\b|(?<![\d.])0?\.01\b/;

/** A spreadsheet holds 7% as 0.07, and we as 7. A query that reckons with one must say which it means. */
export function percentagesNote(tables: Table[], { sql, percent }: Input): string[] {
  const all = tables.flatMap(({ columns }) => columns.filter(({ unit }) => unit === '%').map(({ name }) => name));
  const names = [...new Set(all)];
  const open = percent || DIVIDES_BY_100.test(sql) ? undefined : names.find((name) => isFactor(name, sql));
  if (open) {
    const fix = 'Set percent=fraction to reckon with 7% as 0.07, as a spreadsheet does, or percent=points for 7.';
    throw new SkillError(422, `Column ${open} holds percentages, and the SQL calculates with them. ${fix}`);
  }
  return names.length > 0 ? [`In ${listed(names, 5)}, 7% is ${percent === 'fraction' ? '0.07' : '7'}.`] : [];
}

/** Whether the column is multiplied, divided by or added to 1. */
function isFactor(name: string, sql: string): boolean {
  const spelled = name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const column = String.raw`(?:\w+\.)?"?(?<![\p{L}\d_])${spelled}(?![\p{L}\d_])"?`;
  const before = String.raw`(?:[*/]|\b1(?:\.0+)?\s*[-+])(?:\s|\w*\(){0,20}${column}`;
  const after = String.raw`${column}(?:,\s*0\))?[\s)]*(?:\*|[-+]\s*1\b)`;
  return new RegExp(`${before}|${after}`, 'iu').test(sql);
}
