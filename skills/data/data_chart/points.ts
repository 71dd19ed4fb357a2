import { SkillError } from 'skillhand/skill';
import { grouped } from '../../_shared/wording.ts';
import type { Column } from '../_shared/column.ts';
import { type Database, literal } from '../_shared/database.ts';
import { comparableSql, exactSql, type Table } from '../_shared/table.ts';
import { BLANK, byName, naturalOrder } from './label-order.ts';
import type { Period, Plan } from './plan.ts';
import { MAX_POINTS } from './shapes.ts';

const MAX_LABELS = 200_000;
const MAX_CATEGORIES = { bar: 20, pie: 8 };
const MAX_SERIES = 10;
const FIGURES = {
  sum: 'sum(total)',
  average: 'sum(total) / sum(n)',
  count: 'sum(n)',
  min: 'min(low)',
  max: 'max(high)',
};
const PERIODS = { day: 'x', month: 'x[:7]', quarter: "x[:4] || ' Q' || quarter(x::DATE)", year: 'x[:4]' };

export interface Point {
  label: string;
  group?: string;
  value: number;
}

export interface Plotted {
  points: Point[];
  period?: Period;
  /** Whether the labels have an order of their own. Otherwise the largest comes first. */
  isSequence: boolean;
  /** The label of the point that stands for the smallest categories. */
  rest?: string;
  /** Rows that had no number to plot. */
  skipped: number;
}

export async function plotPoints(db: Database, table: Table, plan: Plan): Promise<Plotted> {
  const { x, y, group, aggregate, shape } = plan;
  // One pass makes buckets that merge without loss, so days can become months and small categories one.
  const [buckets, value] = [db.newName(), y && aggregate !== 'count' ? exactSql(y) : '0'];
  const [plotted] = await db.row<[number]>(`CREATE TABLE ${buckets} AS
      SELECT ${labelSql(x)} AS x, ${group ? labelSql(group) : 'NULL'} AS series, count(*) AS n, sum(${value}) AS total,
        min(${value}) AS low, max(${value}) AS high, min(line) AS earliest
      FROM ${table.sql} WHERE ${y?.sql ?? 0} IS NOT NULL GROUP BY 1, 2;
    SELECT sum(n)::INT FROM ${buckets}`);
  if (!plotted) throw new SkillError(422, 'The table has no values to chart.');
  const pointsBy = async (label: string, bySeries = false): Promise<Point[]> => {
    const fields = `coalesce(${label}, '${BLANK}'), ${bySeries ? 'series' : 'NULL'}, (${FIGURES[aggregate]})::VARCHAR`;
    const rows = await db.rows<[string, string | null, string]>(`SELECT ${fields} FROM ${buckets}
      GROUP BY 1, 2 ORDER BY min(earliest) LIMIT ${MAX_LABELS + 1}`);
    if (rows.length > MAX_LABELS) throw tooMany(plan);
    const exact = (digits: string): number => Number(aggregate === 'average' ? Number(digits).toPrecision(15) : digits);
    return rows.map(([label, of, sum]) => ({ label, ...(bySeries && { group: of ?? BLANK }), value: exact(sum) }));
  };

  const period = x.type === 'date' ? (plan.period ?? (await periodFor(pointsBy, plan))) : undefined;
  let label = PERIODS[period ?? 'day'];
  const totals = await pointsBy(label);
  const inFileOrder = totals.map((point) => point.label);
  const ownOrder = naturalOrder(inFileOrder, plan);
  const largestFirst = totals.sort((a, b) => b.value - a.value).map((point) => point.label);
  let labels = ownOrder ?? largestFirst;
  let rest: string | undefined;
  if (shape !== 'line' && labels.length > MAX_CATEGORIES[shape] && (!ownOrder || shape === 'pie')) {
    const kept = largestFirst.slice(0, MAX_CATEGORIES[shape] - 1);
    rest = `Other (${grouped(labels.length - kept.length)})`;
    label = `if(coalesce(${label}, '${BLANK}') IN (${kept.map(literal)}), ${label}, '${rest}')`;
    labels = [...kept, rest];
  }
  const points = await pointsBy(label, group !== undefined);
  const series = new Set(points.map((point) => point.group)).size;
  if (series > MAX_SERIES) {
    const problem = `Column ${group?.name} has ${grouped(series)} values, and a chart shows ${MAX_SERIES} series.`;
    throw new SkillError(413, `${problem} Narrow it with filter, or leave out group.`);
  }
  if (points.length > MAX_POINTS) throw tooMany(plan);
  points.sort((a, b) => labels.indexOf(a.label) - labels.indexOf(b.label) || byName(a.group ?? '', b.group ?? ''));
  return { points, period, isSequence: ownOrder !== undefined, rest, skipped: table.rowCount - plotted };
}

/** The finest period that still gives a readable number of labels. */
async function periodFor(pointsBy: (label: string) => Promise<Point[]>, { shape }: Plan): Promise<Period> {
  for (const period of ['day', 'month', 'quarter'] as const) {
    if ((await pointsBy(PERIODS[period])).length <= (shape === 'line' ? 45 : 31)) return period;
  }
  return 'year';
}

function labelSql(column: Column): string {
  return column.type === 'date' ? `left(${column.sql}, 10)` : comparableSql(column);
}

function tooMany({ x }: Plan): SkillError {
  const fix = x.type === 'date' ? 'Choose a longer period' : 'Chart by another column';
  return new SkillError(413, `Column ${x.name} has too many values for one chart. ${fix}, or set filter.`);
}
