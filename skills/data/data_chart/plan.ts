import { SkillError } from 'skillhand/skill';
import type { Column } from '../_shared/column.ts';
import { isIdentifier, isMeasure, isRatio } from '../_shared/column-role.ts';
import { columnNames, findColumn, matchColumn, refuseIfAmbiguous } from '../_shared/find-column.ts';
import type { Table } from '../_shared/table.ts';
import { SHAPES, type Shape } from './shapes.ts';
import type { Input } from './skill.ts';

export type Period = NonNullable<Input['period']>;
export type Aggregate = NonNullable<Input['aggregate']>;

/** A request with its columns found and its defaults filled in. */
export interface Plan {
  shape: Shape;
  x: Column;
  /** Absent when rows are counted. */
  y?: Column;
  group?: Column;
  aggregate: Aggregate;
  period?: Period;
}

const PERIOD_WORDS = { day: /^(day|天)$/, month: /^(month|月份?)$/, quarter: /^(quarter|季度)$/, year: /^(year|年)$/ };
export const AGGREGATE_WORDS = {
  en: { sum: '', average: 'average ', count: 'count of ', min: 'lowest ', max: 'highest ' },
  zh: { sum: '总', average: '平均', count: '计数：', min: '最低', max: '最高' },
};
const ROW_WORDS = /^(?:(?:number of )?(?:rows|records)|count|行数|数量)$/i;

export function planChart(table: Table, given: Input): Plan {
  const input = withAggregate(table, given);
  const { x, period = input.period } = chooseX(table, input.x);
  const y = chooseY(table, input, x);
  const group = input.group ? findColumn(table, input.group) : undefined;
  const aggregate = y ? (input.aggregate ?? (isRatio(y) ? 'average' : 'sum')) : 'count';
  const shape =
    SHAPES[input.type ?? ''] ?? (x.type === 'date' && period !== 'quarter' && period !== 'year' ? 'line' : 'bar');

  for (const column of [x, group]) if (column) refuseIfAmbiguous(column);
  if (period && x.doubt) throw new SkillError(422, x.doubt.message);
  if (y && y.type !== 'number' && aggregate !== 'count') {
    const fix = `Set y to a column of numbers, or aggregate=count. The columns are: ${columnNames(table)}.`;
    const problem = [`Column ${y.name} holds no numbers.`, fix, ...table.notes].join(' ');
    throw new SkillError(422, y.doubt?.message ?? problem);
  }
  if (shape === 'pie' && group) throw new SkillError(400, 'A pie shows one series. Leave out group, or use type=bar.');
  return { shape, x, y, group, aggregate, period };
}

/** Chinese joins the two without a space, so only the table can tell whether 平均销售额 is a column or the average of one. */
function withAggregate(table: Table, input: Input): Input {
  const { y = '' } = input;
  const [aggregate, word] = Object.entries(AGGREGATE_WORDS.zh).find(([, it]) => y.startsWith(it)) ?? [];
  if (!word || input.aggregate || matchColumn(table, y)) return input;
  return { ...input, aggregate: aggregate as Aggregate, y: y.slice(word.length) };
}

function chooseX(table: Table, wanted?: string): { x: Column; period?: Period } {
  const { columns } = table;
  if (!wanted) {
    const choices = columns.filter((column) => !isIdentifier(column) && !isMeasure(column));
    const texts = choices.filter(({ type, doubt }) => type === 'text' && !doubt);
    // A column in which no value repeats may be an id by another name.
    const x =
      texts.find(({ repeats }) => repeats) ?? choices.find(({ type }) => type === 'date') ?? texts[0] ?? choices[0];
    if (!x) throw new SkillError(400, `Say which column to chart by, with x. The columns are: ${columnNames(table)}.`);
    return { x };
  }
  const word = wanted.trim().toLowerCase();
  const dates = columns.find(({ type, doubt }) => type === 'date' || doubt?.about === 'date_order');
  const period = (Object.keys(PERIOD_WORDS) as Period[]).find((it) => PERIOD_WORDS[it].test(word));
  if (dates && (period || /^(time|时间)$/.test(word)) && !matchColumn(table, wanted)) return { x: dates, period };
  return { x: findColumn(table, wanted) };
}

function chooseY(table: Table, input: Input, x: Column): Column | undefined {
  if (input.y) return ROW_WORDS.test(input.y) ? matchColumn(table, input.y) : findColumn(table, input.y);
  const countsRows = input.aggregate === 'count' || (input.x !== undefined && input.aggregate === undefined);
  if (countsRows) return undefined;
  const measures = table.columns.filter((column) => isMeasure(column) && column !== x);
  // A table's bottom line tends to be its last column of numbers.
  const amount = measures.findLast((column) => !isRatio(column));
  return amount ?? (input.aggregate === 'sum' ? undefined : measures.at(-1));
}
