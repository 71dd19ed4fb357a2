import { promptMs } from '../core.ts';
import { type Action, laneOf, type Moment } from '../decide/action.ts';
import { decide } from '../decide/decide.ts';
import type { Engine } from '../engine.ts';
import type { Run } from '../record/run.ts';
import type { RunLog } from '../record/run-log.ts';
import { askJob } from './ask-job.ts';
import { callJob } from './call-job.ts';
import { choreJob, heldUp } from './chore-job.ts';
import type { Fits, Job } from './job.ts';
import { postJob } from './post-job.ts';

/** One pass of a worker's loop. */
interface Turn {
  engine: Engine;
  log: RunLog;
  now: number;
  fits: Fits;
  /** The lanes of the jobs that are already in flight. */
  busy: Iterable<string>;
}

/** Decides and stages until nothing more follows. Returns, by lane, the jobs to start once all of that is committed. */
export async function stageDecisions({ engine, log, now, fits, busy }: Turn): Promise<Map<string, Job>> {
  const jobs = new Map<string, Job>();
  try {
    for (let hasChanged = true; hasChanged; ) {
      hasChanged = false;
      const moment = { now, promptMs: promptMs(engine), busy: new Set([...busy, ...jobs.keys()]) };
      for (const action of decide(log.run, moment)) {
        // What was recorded may change what the other steps should do. A claim cannot.
        if (hasChanged && action.do !== 'record') break;
        const job = await jobFor(engine, log.run, action, moment, fits);
        if (job?.run) jobs.set(laneOf(action), job);
        else if (job) hasChanged = true;
        for (const event of job?.before ?? []) log.stage(event, now);
      }
    }
    return jobs;
  } catch (error) {
    await abandon(jobs);
    throw error;
  }
}

/** Gives back the permits of calls that were cleared, and will not be made. */
export async function abandon(jobs: Map<string, Job>): Promise<void> {
  await Promise.all([...jobs.values()].map((job) => job.abandon?.()));
}

/** Undefined when the action must wait, for an approval or for a worker with more time. */
async function jobFor(engine: Engine, run: Run, action: Action, moment: Moment, fits: Fits): Promise<Job | undefined> {
  switch (action.do) {
    case 'record':
      return { before: [action.event] };
    case 'call':
      return callJob(engine, run, action, moment, fits).catch((error) => ({ before: heldUp(engine, run, error) }));
    case 'ask':
      return askJob(engine, run, action).catch((error) => ({ before: heldUp(engine, run, error) }));
    case 'chore':
      return choreJob(engine, run, action.chore, fits);
    case 'post':
      return postJob(engine, run, action.notice, fits);
  }
}
