import ms from 'ms';
import { z } from 'zod';
import type { RunFilter } from '../../engine/record/run-index.ts';
import { UsageError } from '../../errors.ts';

const OUTCOMES = [
  'completed',
  'partial',
  'failed',
  'refused',
  'cancelled',
  'rolled_back',
  'partly_rolled_back',
  'running',
  'waiting',
  'cancelling',
] as const;

/** A name would match nobody, and an erasure or a search would then seem to have found nothing. */
export const personSchema = z
  .string()
  .regex(/^([UW][A-Z0-9]+|operator|service:\S+)$/, 'give a Slack user id such as U024BE7LH, operator, or service:NAME');

const SPAN = /^\d{1,4}[mhdw]$/;
const timeSchema = z.string().refine((text) => {
  return SPAN.test(text) || z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success;
}, 'give a day (2026-03-01), a time with its zone (2026-03-01T09:30:00Z), or an age (30m, 12h, 7d, 2w)');

const searchSchema = z.strictObject({
  user: personSchema.optional(),
  involving: personSchema.optional(),
  skill: z
    .string()
    .max(200)
    .regex(/^[\w-]+\.[\w-]+$/, "give a skill's id, such as data.data_stats")
    .optional(),
  channel: z
    .string()
    .regex(/^([CDG][A-Z0-9]{1,30}|cli)$/, 'give a channel id such as C024BE91L, or cli')
    .optional(),
  outcome: z.enum(OUTCOMES, `give one of ${OUTCOMES.join(', ')}`).optional(),
  since: timeSchema.optional(),
  until: timeSchema.optional(),
  after: z
    .string()
    .regex(/^[\dT:.-]{23}Z#\w{1,40}$/, 'give the cursor that the page before ended with')
    .optional(),
});

/** Reads a search as it is typed, in the CLI or in Slack. A bare day is that whole day in UTC. */
export function parseSearch(typed: object, now: number): RunFilter {
  const { data, error } = searchSchema.safeParse(typed);
  if (!data) throw new UsageError(error.issues.map(explain).join('\n'));
  const { involving, outcome, since, until, ...plain } = data;
  const timeOf = (text: string): string => {
    if (SPAN.test(text)) return new Date(now - ms(text as ms.StringValue)).toISOString();
    return text.includes('T') ? new Date(text).toISOString() : text;
  };
  return {
    ...plain,
    ...(outcome === 'refused' ? { flag: outcome } : { status: outcome }),
    other: involving,
    since: since && timeOf(since),
    until: until && timeOf(until),
  };
}

function explain(issue: z.core.$ZodIssue): string {
  if (issue.code !== 'unrecognized_keys') return `For ${issue.path.join('.')}, ${issue.message}.`;
  return `A search has no ${issue.keys.join(' or ')}. It has ${Object.keys(searchSchema.shape).join(', ')}.`;
}
