import { counted, type Done, ROWS_FILE, SkillError } from 'skillhand/skill';
import { quoted, shortened } from '../../_shared/wording.ts';
import type { Database } from '../_shared/database.ts';
import { filtered } from '../_shared/filter.ts';
import { columnNames } from '../_shared/find-column.ts';
import { readTable } from '../_shared/read-table.ts';
import { uniqueNames } from '../_shared/table.ts';
import { BLANK } from './label-order.ts';
import { AGGREGATE_WORDS, type Plan, planChart } from './plan.ts';
import { type Plotted, type Point, plotPoints } from './points.ts';
import { renderPng } from './render.ts';
import type { Input, Output } from './skill.ts';
import type { Picture } from './spec.ts';

const CHINESE_PERIODS = { day: '日', month: '月', quarter: '季度', year: '年' };

export async function chart(input: Input, db: Database): Promise<Done<Output>> {
  const table = await filtered(db, await readTable(db, input.table, input), input.filter);
  const plan = planChart(table, input);
  const plotted = await plotPoints(db, table, plan);
  const { points, skipped } = plotted;
  if (plan.shape === 'pie') checkShares(points);

  const subject = englishSubject(plan, plotted);
  const isChinese = /\p{Script=Han}/u.test(plan.x.name + plan.y?.name);
  const png = await renderPng({
    shape: plan.shape,
    title: input.title ?? (isChinese ? chineseSubject(plan, plotted) : capitalised(subject.replaceAll('_', ' '))),
    subtitle: [input.filter, plan.y?.unit, table.label !== ROWS_FILE && table.label].filter(Boolean).join(' · '),
    points,
    isSequence: plotted.isSequence,
    spacing: spacing(plan, plotted),
  });
  const stem = subject.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-');
  const file = await db.call.write(`${stem.slice(0, 60)}.png`, png);

  const scope = input.filter ? ` for ${input.filter}` : '';
  const message = [
    `${capitalised(plan.shape)} chart of ${subject}${scope}: ${keyNumbers(plotted, plan)}.`,
    `${table.label} has the columns ${columnNames(table)}.`,
    ...(skipped > 0 ? [`Left out ${counted(skipped, 'row')} with no ${plan.y?.name}.`] : []),
    ...table.notes,
  ];
  return { message: message.join(' '), data: { chart: file, values: rowsOf(plotted, plan) } };
}

/** Keyed by the table's own column names, since they head the table that people see. */
function rowsOf({ points }: Plotted, { x, y, group, aggregate }: Plan): Output['values'] {
  const measure = aggregate === 'sum' && y ? y.name : `${AGGREGATE_WORDS.en[aggregate]}${y?.name ?? 'rows'}`;
  const [labelKey = '', valueKey = '', groupKey = ''] = uniqueNames([x.name, measure, group?.name ?? '']);
  return points.map((point) => ({
    [labelKey]: point.label,
    ...(point.group !== undefined && { [groupKey]: point.group }),
    [valueKey]: point.value,
  }));
}

function checkShares(points: Point[]): void {
  const negative = points.find(({ value }) => value < 0);
  if (!negative && points.some(({ value }) => value > 0)) return;
  const cause = negative ? `${quoted(negative.label)} is ${negative.value}` : 'every value is 0';
  throw new SkillError(422, `A pie shows shares of a whole, but ${cause}. Use type=bar.`);
}

/** A line's slope would mislead if uneven dates or numbers stood evenly apart. */
function spacing({ shape, x }: Plan, { period, points }: Plotted): Picture['spacing'] {
  if (shape !== 'line' || points.some(({ label }) => label === BLANK)) return undefined;
  if (period === 'day' || period === 'month') return period;
  return x.type === 'number' || period === 'year' ? 'number' : undefined;
}

function englishSubject({ x, y, group, aggregate }: Plan, { period }: Plotted): string {
  const by = period && period !== 'day' ? period : x.name;
  return `${AGGREGATE_WORDS.en[aggregate]}${y?.name ?? 'rows'} by ${by}${group ? ` and ${group.name}` : ''}`;
}

function chineseSubject({ x, y, group, aggregate }: Plan, { period }: Plotted): string {
  const measure = y ? (aggregate === 'sum' ? '' : AGGREGATE_WORDS.zh[aggregate]) + y.name : '行数';
  return `按${period ? CHINESE_PERIODS[period] : x.name}${group ? `和${group.name}` : ''}统计的${measure}`;
}

function keyNumbers({ points, rest }: Plotted, { aggregate }: Plan): string {
  const ranked = points.filter(({ label }) => label !== rest).sort((a, b) => b.value - a.value);
  const [highest, lowest] = [ranked[0], ranked.at(-1)];
  const name = ({ label, group }: Point): string => shortened(group ? `${label} ${group}` : label);
  const parts: string[] = [];
  if (highest && highest.value === lowest?.value) {
    parts.push(`${ranked.length === 1 ? name(highest) : 'each'} is ${rounded(highest.value)}`);
  } else if (highest && lowest) {
    parts.push(`${name(highest)} is highest at ${rounded(highest.value)}`);
    if (!rest) parts.push(`${name(lowest)} lowest at ${rounded(lowest.value)}`);
  }
  if (points.length > 1 && (aggregate === 'sum' || aggregate === 'count')) {
    const total = points.reduce((sum, { value }) => sum + value, 0);
    parts.push(`out of ${rounded(Number(total.toPrecision(15)))} in all`);
  }
  return parts.join(', ');
}

function rounded(value: number): string {
  if (Number.isInteger(value)) return value.toLocaleString('en');
  return value.toLocaleString(
    'en',
    Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  );
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
