/**
 * After a restore, a run from before it may have gone further than its journal says. So each of its effects is put to a
 * person as an unknown outcome, once, before it is made. The time of the latest restore is in the state table:
 *
 *   restore   latest   epoch milliseconds
 */
import type { StateStore } from '../../store/state/state-store.ts';
import type { Engine } from '../engine.ts';
import type { Result } from '../record/events.ts';
import { type Run, stepNamed } from '../record/run.ts';
import { loadRun } from '../record/run-log.ts';
import type { Job } from './jobs.ts';

const MAYBE_DONE: Result = {
  kind: 'lost',
  cause: 'worker',
  message: "The bot's data was restored from an earlier time, and this step may have been done since.",
};

export function markRestored(state: StateStore, at: number): Promise<void> {
  return state.put('restore', 'latest', at);
}

export function lastRestore(state: StateStore): Promise<number | undefined> {
  return state.get('restore', 'latest');
}

/** Turns a step's first claim of an effect since the restore into one that is lost, with no call made. */
export async function withDoubt(engine: Engine, run: Run, job: Job | undefined): Promise<Job | undefined> {
  const { restoredAt } = engine;
  const claim = job?.before.find((event) => event.type === 'step_claimed');
  if (restoredAt === undefined || !job || !claim) return job;
  // If the run that is undone cannot be read, the doubt stands.
  if ((await beganAt(engine, run).catch(() => 0)) > restoredAt) return job;

  claim.restoredAt = restoredAt;
  const hasEffect = claim.effect !== 'none' && (claim.op === 'run' || claim.op === 'undo');
  if (!hasEffect || stepNamed(run, claim.step).claim?.restoredAt === restoredAt) return job;
  claim.repeatable = false;
  await job.abandon?.();
  const lost = { type: 'step_returned', step: claim.step, serial: claim.serial, result: MAYBE_DONE } as const;
  return { key: job.key, before: [...job.before, lost] };
}

/** An undo is as old as the run that it undoes, which may have been undone already. */
async function beganAt({ journal }: Engine, run: Run): Promise<number> {
  const { ask } = run.request;
  return ((ask.kind === 'undo' && (await loadRun(journal, ask.run))) || run).requestedAt;
}
