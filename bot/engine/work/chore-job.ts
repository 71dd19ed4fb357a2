import { BusyError, wordsOf } from '../../errors.ts';
import type { Chore } from '../decide/action.ts';
import { afterOwnFault } from '../decide/decide-failure.ts';
import type { Engine } from '../engine.ts';
import type { RunEvent } from '../record/events.ts';
import type { Run } from '../record/run.ts';
import { admit, nudgeFollowers } from './chores/admit.ts';
import { keepAuthority, tellAdmins } from './chores/cleanup.ts';
import { fetchFiles } from './chores/fetch-files.ts';
import { lock, unlock } from './chores/lock.ts';
import { plan } from './chores/plan.ts';
import { start } from './chores/start.ts';
import type { Fits, Job } from './job.ts';

const CHORES: Record<Chore, (engine: Engine, run: Run) => Promise<RunEvent[]>> = {
  admit,
  fetch: fetchFiles,
  start,
  plan,
  lock,
  unlock,
  keep_authority: keepAuthority,
  tell_admins: tellAdmins,
  nudge_followers: nudgeFollowers,
};
/** These are quick and safe to repeat, so they share a write with what follows them. */
const QUICK: Chore[] = ['admit', 'start', 'keep_authority'];
const CHORE_MS = 180_000;
const LEAST_HOLD_MS = 250;

export async function choreJob(engine: Engine, run: Run, chore: Chore, fits: Fits): Promise<Job | undefined> {
  if (!fits(CHORE_MS)) return undefined;
  const work = (): Promise<RunEvent[]> => CHORES[chore](engine, run).catch((error) => heldUp(engine, run, error));
  return QUICK.includes(chore) ? { before: await work() } : { before: [], run: work };
}

export function heldUp(engine: Engine, run: Run, error: unknown): RunEvent[] {
  if (error instanceof BusyError) {
    engine.log.info({ run: run.id, waitMs: error.retryAfterMs }, 'The run waits for a rate limit');
    return [{ type: 'held', reason: error.words, until: engine.now() + Math.max(error.retryAfterMs, LEAST_HOLD_MS) }];
  }
  engine.log.warn({ run: run.id, err: error }, 'The run is held up');
  return [afterOwnFault(run, wordsOf(error), engine.now())];
}
