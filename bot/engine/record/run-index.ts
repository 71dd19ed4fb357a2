/**
 * How runs are found without a scan, in the state table:
 *
 *   open                  RUN        written before a run's first event, and removed once the run has settled
 *   runs                  TIME#RUN   a summary, written when a run starts, pauses with news, and ends
 *   runs#FIELD#VALUE      TIME#RUN   a pointer to it, for each user, other person, channel, skill, flag and ending
 *
 * A pointer may be stale, so a search checks each summary against the whole filter.
 */

import type { StateStore } from '../../store/state/state-store.ts';
import { othersIn } from './others.ts';
import type { Run } from './run.ts';
import { type RunStatus, statusOf, titleOf } from './status.ts';
import { type Tokens, tokensOf } from './tokens.ts';

/** The requester, a call or someone's click was denied; or the answer got a thumbs-down. */
export type Flag = 'refused' | 'unhelpful';

export interface RunSummary {
  id: string;
  status: RunStatus;
  title: string;
  user: string;
  channel: string;
  skills: string[];
  /** ISO 8601. */
  requested_at: string;
  /** The people beside its requester whom it concerns. */
  others?: string[];
  flags?: Flag[];
  /** Absent from what release 0.1.0 indexed. */
  tokens?: Tokens;
  isCheck?: true;
  /** Nothing is left but its id, time, status and tokens. */
  erased?: boolean;
}

export interface RunFilter {
  user?: string;
  /** Someone other than the requester, who approved, answered, stopped or rated the run. */
  other?: string;
  channel?: string;
  skill?: string;
  status?: RunStatus;
  flag?: Flag;
  /** ISO 8601, inclusive. */
  since?: string;
  until?: string;
  /** The cursor of the last run on the page before. */
  after?: string;
}

export interface Key {
  pk: string;
  sk: string;
}

export interface OpenMark {
  at: number;
  /** The journal's length once the event that opens or parks the run is in it. */
  length: number;
  /** At that length, and under that `setup`, the run has nothing to do until `wakeAt`, or until a person acts. */
  parked?: { wakeAt?: number; setup: string };
}

const OPEN = 'open';
const RUNS = 'runs';
const ENDINGS: RunStatus[] = ['completed', 'partial', 'failed', 'cancelled', 'rolled_back', 'partly_rolled_back'];

export async function markOpen(state: StateStore, run: string, mark: OpenMark): Promise<void> {
  await state.put(OPEN, run, mark);
}

/** Leaves the mark if `isCurrent` says that it stands for a write that the caller has not seen. */
export async function unmarkOpen(
  state: StateStore,
  run: string,
  isCurrent: (mark: OpenMark) => boolean,
): Promise<void> {
  await state.update<OpenMark>(OPEN, run, (mark) => (mark && isCurrent(mark) ? mark : undefined));
}

export async function isMarkedOpen(state: StateStore, run: string): Promise<boolean> {
  return (await state.get(OPEN, run)) !== undefined;
}

export async function* openMarks(state: StateStore): AsyncIterable<OpenMark & { run: string }> {
  for await (const { sk, value } of state.query<OpenMark>(OPEN)) yield { ...value, run: sk };
}

export async function* openRuns(state: StateStore): AsyncIterable<string> {
  for await (const { run } of openMarks(state)) yield run;
}

export function isEnding(status: RunStatus): boolean {
  return ENDINGS.includes(status);
}

export function summaryOf(run: Run): RunSummary {
  const skills = [...run.steps.values()].flatMap(({ spec, fellBackFrom }) =>
    spec.kind === 'call' ? [fellBackFrom ?? spec.skill, spec.skill].map((skill) => skill.replace(/@.*/, '')) : [],
  );
  return {
    id: run.id,
    status: statusOf(run),
    title: titleOf(run),
    user: run.request.user,
    channel: run.request.channel,
    skills: [...new Set(skills)],
    requested_at: new Date(run.requestedAt).toISOString(),
    others: othersIn(run),
    flags: flagsOf(run),
    tokens: tokensOf(run),
    isCheck: run.request.isCheck,
  };
}

function flagsOf({ halt, admission, steps, ratings, acts }: Run): Flag[] {
  const wasTurnedAway = halt?.kind === 'failed' && !admission;
  const wasDenied = [...steps.values()].some(({ code }) => code === 403) || acts.some(({ refusal }) => refusal);
  const flags: Flag[] = wasTurnedAway || wasDenied ? ['refused'] : [];
  return Object.values(ratings).includes(false) ? [...flags, 'unhelpful'] : flags;
}

export function cursorOf(summary: Pick<RunSummary, 'id' | 'requested_at'>): string {
  return `${summary.requested_at}#${summary.id}`;
}

export function indexRows(summary: RunSummary): (Key & { value: unknown })[] {
  const sk = cursorOf(summary);
  const pointers = summary.erased ? [] : partitionsOf(summary, isEnding(summary.status) ? [summary.status] : []);
  return [{ pk: RUNS, sk, value: summary }, ...pointers.map((pk) => ({ pk, sk, value: 1 }))];
}

export async function indexRun(state: StateStore, run: Run): Promise<void> {
  await state.putAll(indexRows(summaryOf(run)));
}

/** The keys of a run's mark and pointers, with those of the endings that it may have had before. */
export function pointerKeys(summary: RunSummary): Key[] {
  const sk = cursorOf(summary);
  const partitions = partitionsOf({ ...summary, flags: ['refused', 'unhelpful'] }, ENDINGS);
  return [{ pk: OPEN, sk: summary.id }, ...partitions.map((pk) => ({ pk, sk }))];
}

export function summaryKey(summary: RunSummary): Key {
  return { pk: RUNS, sk: cursorOf(summary) };
}

function partitionsOf({ user, others = [], channel, skills, flags = [] }: RunSummary, endings: RunStatus[]): string[] {
  const values = { user: [user], other: others, channel: [channel], skill: skills, flag: flags, status: endings };
  return Object.entries(values).flatMap(([field, list]) => list.map((value) => `${RUNS}#${field}#${value}`));
}

/** The stored summaries under the filter's narrowest pointer, newest first, read only as far as the caller does. */
export async function* indexedRuns(state: StateStore, filter: RunFilter, pageSize = 25): AsyncIterable<RunSummary> {
  const { since, until, after } = filter;
  const field = (['other', 'user', 'flag', 'skill', 'channel', 'status'] as const).find((name) => filter[name]);
  const range = { from: since, to: until && `${until}~`, after, newestFirst: true, pageSize };

  for await (const { sk, value } of state.query<RunSummary>(
    field ? `${RUNS}#${field}#${filter[field]}` : RUNS,
    range,
  )) {
    const summary = field ? await state.get<RunSummary>(RUNS, sk) : value;
    if (summary) yield summary;
  }
}

/** The same, less those that are erased or do not match. `current` gives an open run's summary as it is now. */
export async function* searchRuns(
  state: StateStore,
  filter: RunFilter,
  current: (summary: RunSummary) => Promise<RunSummary>,
): AsyncIterable<RunSummary> {
  for await (const stored of indexedRuns(state, filter)) {
    const summary = isEnding(stored.status) ? stored : await current(stored);
    if (!summary.erased && matches(summary, filter)) yield summary;
  }
}

export function matches(summary: RunSummary, filter: RunFilter): boolean {
  const { since = '', until = '', after = '~' } = filter;
  const cursor = cursorOf(summary);
  const isInTime = cursor >= since && cursor <= `${until}~` && cursor < after;
  const same = (field: 'user' | 'channel' | 'status'): boolean => (filter[field] ?? summary[field]) === summary[field];
  const has = (values: string[] = [], wanted?: string): boolean => wanted === undefined || values.includes(wanted);
  return (
    isInTime &&
    same('user') &&
    same('channel') &&
    same('status') &&
    has(summary.skills, filter.skill) &&
    has(summary.others, filter.other) &&
    has(summary.flags, filter.flag)
  );
}
