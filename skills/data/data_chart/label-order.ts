import { MONTHS } from '../_shared/dates.ts';
import type { Plan } from './plan.ts';

export const BLANK = '(blank)';
/** Labels with an order of their own: Q1, 2026-03, Week 2, 3月, Jan, Monday. */
const SEQUENCE = /^(?:(?:fy|q|h|w|week |month |第)?\d[\d\s./q-]*(?:年|月|周|季度)?)+$/i;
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

function isStep(label: string): boolean {
  return label.length <= 12 && SEQUENCE.test(label);
}
