import { MONTHS } from '../_shared/dates.ts';
import type { Plan } from './plan.ts';

export const BLANK = '(blank)';
/** Labels with an order of their own: Q1, 2026-03, Week 2, 3月, Jan, Monday. */
const SEQUENCE = /^(?:(?:fy|q|h|w|week |month |第)?\d[\d\s./q-]*(?:年|月|周|季度)?)+$/i;
/** A month, a quarter or a half, and then its year: Jan-26, March 2026, Q4 2025, H1 FY26, 12/2025. */
const OF_YEAR = /^(?:([a-z]{3,9})\.?|[qh]([1-4])|(\d\d?)(?=\W\d{4}))[-\s/.,'’]*(?:fy)?(\d{4}|\d\d)$/i;
const CALENDARS = [MONTHS, 'monday tuesday wednesday thursday friday saturday sunday'.split(' ')];
/** More labels than this are codes or IDs, whatever they look like. */
const MAX_STEPS = 60;

export const byName = new Intl.Collator('en', { numeric: true }).compare;

/** The labels in their own order, if they have one. */
export function naturalOrder(labels: string[], { x, shape }: Plan): string[] | undefined {
  const named = labels.filter((label) => label !== BLANK);
  const blank = labels.filter((label) => label === BLANK);
  const isKey = x.type === 'number' && shape === 'bar' && labels.length > MAX_STEPS;
  if (x.type === 'number') return isKey ? undefined : [...named.sort((a, b) => Number(a) - Number(b)), ...blank];
  const periods = inPeriodOrder(named);
  if (periods) return [...periods, ...blank];
  if (x.type === 'date' || (labels.length <= MAX_STEPS && named.every(isStep)))
    return [...named.sort(byName), ...blank];
  for (const names of CALENDARS) {
    const position = (label: string): number => names.findIndex((name) => name.startsWith(label.toLowerCase()));
    if (named.every((label) => label.length >= 3 && position(label) >= 0)) {
      return [...named.sort((a, b) => position(a) - position(b)), ...blank];
    }
  }
  return shape === 'line' ? labels : undefined;
}

function inPeriodOrder(labels: string[]): string[] | undefined {
  const periods = labels.flatMap((label) => {
    const [, name, quarter, month, year = ''] = OF_YEAR.exec(label) ?? [];
    const part = name ? MONTHS.findIndex((full) => full.startsWith(name.toLowerCase())) + 1 : Number(quarter ?? month);
    return part >= 1 && part <= 12
      ? { label, part, year: Number(year.padStart(4, '20')), mayBeDay: !!name && year.length === 2 }
      : [];
  });
  if (periods.length < labels.length) return undefined;
  periods.sort((a, b) => a.year - b.year || a.part - b.part);
  // Jan-05 beside Jan-19 is a day, and only the file says where its year turns.
  const years = (periods.at(-1)?.year ?? 0) - (periods[0]?.year ?? 0);
  return periods[0]?.mayBeDay && years > MAX_STEPS / 12 ? labels : periods.map(({ label }) => label);
}

function isStep(label: string): boolean {
  return label.length <= 12 && SEQUENCE.test(label);
}
