import { SkillError } from 'skillhand/skill';
import type { Table } from './blocks.ts';
import { MAX_CELLS } from './limits.ts';
import { plainSpans } from './prose.ts';
import type { Cell } from './report.ts';
import type { Translate } from './wording.ts';

/** Numbers that are names, and take no thousands separator. */
const IDENTIFIER = /(?:^|[\s_-])(?:id|year|code|zip|number|no|port)$|编号|年份/i;

const amount = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const smallAmount = new Intl.NumberFormat('en', { maximumSignificantDigits: 4 });

export function tableOf(objects: Record<string, Cell>[], wanted: string[], translate: Translate): Table[] {
  const rows = objects.map((row) => new Map(Object.entries(row)));
  const known = new Set(rows.flatMap((row) => [...row.keys()]));
  if (known.size === 0) return [];
  const keys = wanted.length > 0 ? wanted : [...known];
  if (!keys.some((key) => known.has(key))) {
    throw new SkillError(400, `The rows have none of the columns ${keys.join(', ')}. Use: ${[...known].join(', ')}.`);
  }
  if (rows.length * keys.length > MAX_CELLS) {
    const size = `${rows.length} rows of ${keys.length} columns`;
    throw new SkillError(413, `A table may have ${MAX_CELLS} cells, and this has ${size}. Summarise it first.`);
  }
  const header = keys.map((key) => translate(labelOf(key)));
  const body = rows.map((row) => keys.map((key) => formatCell(row.get(key), key, translate)));
  const isNumeric = keys.map((key) => rows.every((row) => typeof (row.get(key) ?? 0) === 'number'));
  return [{ kind: 'table', isNumeric, rows: [header, ...body].map((row) => row.map(plainSpans)) }];
}

export function formatCell(value: Cell | undefined, label: string, translate: Translate): string {
  if (typeof value === 'boolean') return translate(value ? 'Yes' : 'No');
  if (typeof value !== 'number' || IDENTIFIER.test(label)) return String(value ?? '');
  if (Number.isInteger(value) && value >= 1900 && value <= 2100) return String(value);
  return (Math.abs(value) < 10 ? smallAmount : amount).format(value);
}

function labelOf(key: string): string {
  return /^[a-z][a-z\d_]*$/.test(key) ? key.charAt(0).toUpperCase() + key.slice(1).replaceAll('_', ' ') : key;
}
