/** Use and speed are worked out from the journals when someone asks, so they are never behind and cost a call nothing. */
import pLimit from 'p-limit';
import { MAX_TIMEOUT_MS } from '../../../skill-api/declaration.ts';
import { emptyHead } from '../../../store/journal/chain.ts';
import type { Core } from '../../core.ts';
import type { Result, RunEvent } from '../../record/events.ts';
import { type RunFilter, searchRuns } from '../../record/run-index.ts';
import { percentile } from './percentile.ts';

export const MAX_RUNS = 1_000;
const READS_AT_ONCE = 8;
const SUGGESTION = { calls: 20, factor: 3 };

export interface Stats {
  calls: number;
  success_pct: number;
  /** Calls that the skill refused with a 4xx code. */
  bad_input: number;
  faults: number;
  p50_ms: number | null;
  p95_ms: number | null;
  p99_ms: number | null;
  suggested_timeout_ms: number | null;
}

/** What came of each call in the latest runs that match, by `id@version`. */
export async function recentResults(
  { state, journal }: Pick<Core, 'state' | 'journal'>,
  filter: RunFilter,
): Promise<{ results: Map<string, Result[]>; isCut: boolean }> {
  const runs: string[] = [];
  for await (const { id } of searchRuns(state, filter, async (summary) => summary)) {
    if (runs.push(id) > MAX_RUNS) break;
  }
  const results = new Map<string, Result[]>();
  const collect = async (run: string): Promise<void> => {
    const entries = await journal.read(emptyHead(run));
    const events = entries.flatMap(({ type, body }) => (body ? [{ type, ...body } as RunEvent] : []));
    for (const [skill, result] of resultsIn(events)) {
      if (!results.has(skill)) results.set(skill, []);
      results
        .get(skill)
        ?.push(result.kind === 'replied' ? { ...result, reply: { ...result.reply, data: null } } : result);
    }
  };
  const limit = pLimit(READS_AT_ONCE);
  await Promise.all(runs.slice(0, MAX_RUNS).map((run) => limit(collect, run)));
  return { results, isCut: runs.length > MAX_RUNS };
}

/** Every attempt counts, under the version that got it. Work that is polled counts once, by its last reply. */
function* resultsIn(events: RunEvent[]): Iterable<[skill: string, result: Result]> {
  const skills = new Map<string, string>();
  const ops = new Map<string, string>();
  for (const event of events) {
    const specs = event.type === 'steps_added' ? event.steps : event.type === 'step_fell_back' ? [event.spec] : [];
    for (const spec of specs) if (spec.kind === 'call' && !spec.undoes) skills.set(spec.name, spec.skill);
    if (event.type === 'step_claimed') ops.set(event.step, event.op);
    if (event.type !== 'step_returned' || event.serial === undefined || ops.get(event.step) === 'cancel') continue;
    const skill = skills.get(event.step);
    if (skill && codeOf(event.result) !== 202) yield [skill, event.result];
  }
}

export function statsOf(results: Result[], timeoutMs: number | undefined): Stats {
  const times = results.flatMap((it) => (it.kind === 'replied' && it.reply.code < 300 ? [it.durationMs] : []));
  const faults = results.filter((it) => codeOf(it) >= 500).length;
  // A call that timed out would have taken at least its limit.
  const cutOff = results.flatMap((it) => (it.kind === 'lost' && it.cause === 'timeout' ? (timeoutMs ?? []) : []));
  return {
    calls: results.length,
    success_pct: Math.round((1000 * times.length) / results.length) / 10,
    bad_input: results.length - times.length - faults,
    faults,
    p50_ms: percentile(times, 50) ?? null,
    p95_ms: percentile(times, 95) ?? null,
    p99_ms: percentile(times, 99) ?? null,
    suggested_timeout_ms: times.length < SUGGESTION.calls ? null : suggestTimeout([...times, ...cutOff]),
  };
}

function suggestTimeout(times: number[]): number {
  const seconds = Math.ceil(((percentile(times, 99) ?? 0) * SUGGESTION.factor) / 1000);
  return Math.min(Math.max(seconds, 1) * 1000, MAX_TIMEOUT_MS);
}

function codeOf(result: Result): number {
  return result.kind === 'replied' ? result.reply.code : 500;
}
