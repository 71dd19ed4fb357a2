import Big from 'big.js';
import type { Done } from 'skillhand/skill';
import { counted } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import type { Database } from '../_shared/database.ts';
import { filtered } from '../_shared/filter.ts';
import { columnNames, isMeasure, isRatio, refuseOpenNumbers } from '../_shared/find-column.ts';
import { readTable } from '../_shared/read-table.ts';
import { exactSql, remarks } from '../_shared/table.ts';
import { grouped, listed } from '../_shared/wording.ts';
import type { ColumnSummary, Input, Output } from './skill.ts';

const TOTALS_IN_MESSAGE = 3;
const MAX_DISTINCT = 1000;

export async function summarise(input: Input, db: Database): Promise<Done<Output>> {
  const whole = await readTable(db, input.table, input);
  refuseOpenNumbers(whole);
  const table = await filtered(db, whole, input.filter);
  const { rowCount: rows } = table;
  const lists = table.columns.map((it) => `[count(${it.sql})::VARCHAR] || ${figuresSql(it, table.sql, !input.filter)}`);
  const [results = []] = await db.rows<string[][]>(`SELECT ${lists} FROM ${table.sql}`);

  const totals: string[] = [];
  const columns = table.columns.map((column, at): ColumnSummary => {
    const { name, type, unit, doubt } = column;
    const [filled, ...figures] = results[at] ?? [];
    const missing = rows - Number(filled);
    // An open date order changes no figure but the span, so the summary goes on without that.
    if (doubt?.about === 'date_order') return { name, type: 'date', missing };
    if (missing === rows) return { name, type, missing };
    if (type !== 'number') return { name, type, missing, values: describe(column, figures) };

    const [sum = 0, median, min, max] = figures;
    if (isMeasure(column) && !isRatio(column))
      totals.push(`${name} ${grouped(new Big(sum).toFixed())}${unit ? ` ${unit}` : ''}`);
    return {
      ...{ name, type, missing, ...(!isRatio(column) && { sum: Number(sum) }) },
      mean: Number((Number(sum) / Number(filled)).toPrecision(15)),
      ...{ median: Number(Number(median).toPrecision(15)), min: Number(min), max: Number(max) },
      ...(unit && { values: `in ${unit}` }),
    };
  });
  const missing = columns.reduce((sum, column) => sum + column.missing, 0);

  const scope = input.filter ? ` matching ${input.filter} (of ${grouped(whole.rowCount)})` : '';
  const gaps = missing > 0 ? counted(missing, 'missing value') : 'no missing values';
  const message = [
    `${table.label} has ${counted(rows, 'row')}${scope}, with ${gaps}, in the columns ${columnNames(table)}.`,
    ...(totals.length > 0 ? [`Totals: ${totals.slice(0, TOTALS_IN_MESSAGE).join('; ')}.`] : []),
    ...remarks([table]),
  ];
  return { message: message.join(' '), data: { rows, columns } };
}

/** As text, since a float may not hold every digit of a sum. */
function figuresSql(column: Column, from: string, isWhole: boolean): string {
  const { sql, type, isVaried } = column;
  if (type === 'date') return `[min(${sql}), max(${sql})]`;
  if (type === 'number') {
    const exact = exactSql(column);
    return `[${[`sum(${exact})`, `median(${sql}::DOUBLE)`, `min(${exact})`, `max(${exact})`].map((it) => `${it}::VARCHAR`)}]`;
  }
  if (isVaried && isWhole) return '[]';
  return `(SELECT coalesce(list(text ORDER BY rank), []) FROM (SELECT ${sql} AS text, (-count(*), min(line)) AS rank FROM ${from}
    WHERE ${sql} IS NOT NULL GROUP BY 1 LIMIT ${MAX_DISTINCT + 1}))`;
}

function describe({ type }: Column, texts: string[]): string {
  if (type === 'date') return texts.join(' to ');
  return texts.length === 0 || texts.length > MAX_DISTINCT
    ? `over ${grouped(MAX_DISTINCT)} different`
    : listed(texts, 5);
}
