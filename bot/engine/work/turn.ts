import { promptMs } from '../core.ts';
import type { Action } from '../decide/action.ts';
import { decide } from '../decide/decide.ts';
import type { Engine } from '../engine.ts';
import type { RunLog } from '../record/run-log.ts';
import { CHORE_KEY, type Fits, type Job, jobFor, keyOf, NOTICE_KEY, noticeJob } from './jobs.ts';
import { withDoubt } from './restoration.ts';

export interface Turn {
  engine: Engine;
  log: RunLog;
  now: number;
  fits: Fits;
  /** The keys of the jobs that are already in flight. */
  busy: Iterable<string>;
}

/** Decides and stages until nothing more follows. Returns the jobs to start once all of that is committed. */
export async function stageDecisions(turn: Turn): Promise<Job[]> {
  const jobs: Job[] = [];
  try {
    await stageInto(jobs, turn);
    return jobs;
  } catch (error) {
    // The calls that were cleared before the fault hold permits.
    await Promise.all(jobs.map((job) => job.abandon?.()));
    throw error;
  }
}

async function stageInto(jobs: Job[], { engine, log, now, fits, busy }: Turn): Promise<void> {
  const taken = new Set(busy);
  const stage = (job: Job | undefined): void => {
    for (const event of job?.before ?? []) log.stage(event, now);
    if (!job?.run) return;
    jobs.push(job);
    taken.add(job.key);
  };

  /** Returns whether anything was staged that may change what the other steps should do. A claim cannot. */
  const act = async (action: Action): Promise<boolean> => {
    if (action.do === 'record') {
      // A chore that is under way may yet take a lock, which the run must give back before it ends.
      if (action.event.type === 'ended' && taken.has(CHORE_KEY)) return false;
      log.stage(action.event, now);
      return true;
    }
    if (taken.has(keyOf(action))) return false;
    const job = await withDoubt(engine, log.run, await jobFor(engine, log.run, action, fits));
    stage(job);
    return job !== undefined && !job.run;
  };

  for (let hasChanged = true; hasChanged; ) {
    hasChanged = false;
    for (const action of decide(log.run, { now, promptMs: promptMs(engine) })) {
      if (hasChanged && action.do !== 'record') break;
      hasChanged = (await act(action)) || hasChanged;
    }
  }
  if (!taken.has(NOTICE_KEY)) stage(noticeJob(engine, log.run, now, fits));
}
