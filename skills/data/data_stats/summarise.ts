import Big from 'big.js';
import { counted, type Done } from 'skillhand/skill';
import { grouped, listed } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import { isMeasure, isRatio } from '../_shared/column-role.ts';
import { type Database, listOf } from '../_shared/database.ts';
import { filtered } from '../_shared/filter.ts';
import { columnNames, refuseOpenNumbers } from '../_shared/find-column.ts';
import { readTable } from '../_shared/read-table.ts';
import { exactSql, remarks } from '../_shared/table.ts';
import type { ColumnSummary, Input, Output } from './skill.ts';

const TOTALS_IN_MESSAGE = 6;
const MAX_DISTINCT = 1000;

type Commonest = [column: string, texts: string[], distinct: number];

export async function summarise(input: Input, db: Database): Promise<Done<Output>> {
  const whole = await readTable(db, input.table, input);
  refuseOpenNumbers(whole);
  const table = await filtered(db, whole, input.filter);
  const { rowCount: rows } = table;
  const results = await db.row<string[][]>(`SELECT ${table.columns.map(figuresSql)} FROM ${table.sql}`);
  const texts = table.columns.filter(({ type, isVaried }) => type === 'text' && (!isVaried || input.filter));
  const commonest = await db.rows<Commonest>(`SELECT name, arg_min(text, rank, 5), count(*)::INT
    FROM (SELECT name, text, min(line) - count(*) * 1e10 AS rank FROM (SELECT line, unnest([${texts.map((it) => it.sql)}]) AS text,
      unnest(${listOf(texts.map((it) => it.sql))}) AS name FROM ${table.sql}) WHERE text IS NOT NULL GROUP BY ALL) GROUP BY name`);

  const totals: string[] = [];
  const columns = table.columns.map((column, at): ColumnSummary => {
    const { name, type, unit, doubt } = column;
    const [filled, ...figures] = results[at] ?? [];
    const missing = rows - Number(filled);
    // An open date order changes no figure but the span, so the summary goes on without that.
    if (doubt?.about === 'date_order') return { name, type: 'date', missing };
    if (missing === rows) return { name, type, missing };
    if (type === 'date') return { name, type, missing, values: figures.join(' to ') };
    if (type === 'text') return { name, type, missing, values: describe(commonest.find(([of]) => of === column.sql)) };

    const [sum = 0, middle, min, max] = figures;
    const total = `${name} ${grouped(new Big(sum).toFixed())} ${unit ?? ''}`.trim();
    if (isMeasure(column) && !isRatio(column)) totals.push(total);
    const [mean, median] = [Number(sum) / Number(filled), Number(middle)].map((it) => Number(it.toPrecision(15)));
    const spread = { mean, median, min: Number(min), max: Number(max), values: unit && `in ${unit}` };
    return { name, type, missing, sum: isRatio(column) ? undefined : Number(sum), ...spread };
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
function figuresSql(column: Column): string {
  const { sql, type } = column;
  const exact = exactSql(column);
  const numbers = [`sum(${exact})`, `median(${sql}::DOUBLE)`, `min(${exact})`, `max(${exact})`];
  const figures = { number: numbers, date: [`min(${sql})`, `max(${sql})`], text: [] }[type];
  return `[${[`count(${sql})`, ...figures].map((figure) => `${figure}::VARCHAR`)}]`;
}

function describe([, texts, distinct]: Commonest = ['', [], Number.POSITIVE_INFINITY]): string {
  if (distinct > MAX_DISTINCT) return `over ${grouped(MAX_DISTINCT)} different`;
  return listed(texts) + (distinct > texts.length ? ` and ${distinct - texts.length} more` : '');
}
