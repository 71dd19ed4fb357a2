import { messageOf } from '../../errors.ts';
import type { Action, Chore } from '../decide/action.ts';
import type { Engine } from '../engine.ts';
import type { RunEvent } from '../record/events.ts';
import type { Run } from '../record/run.ts';
import { deliver, nextNotice } from '../report/outbox.ts';
import { callJob } from './call-job.ts';
import { admit, fetchFiles } from './chores/admit.ts';
import { keepAuthority, tellAdmins } from './chores/cleanup.ts';
import { lock, unlock } from './chores/lock.ts';
import { plan } from './chores/plan.ts';
import { start } from './chores/start.ts';

/** An action made ready: the write before it, and the effect that gives the write after. */
export interface Job {
  /** One job at a time runs under a key. */
  key: string;
  before: RunEvent[];
  /** Never rejects. Absent when `before` is all there is to do. */
  run?(): Promise<RunEvent[]>;
  /** Called in place of `run` when `before` could not be stored. */
  abandon?(): Promise<void>;
}

/** Whether the worker has this much time left. */
export type Fits = (neededMs: number) => boolean;

const CHORES: Record<Chore, (engine: Engine, run: Run) => Promise<RunEvent[]>> = {
  admit,
  fetch: fetchFiles,
  start,
  plan,
  lock,
  unlock,
  keep_authority: keepAuthority,
  tell_admins: tellAdmins,
};
const CHORE_MS = 180_000;
const NOTICE_MS = 10_000;
/** A file is begun only by a worker that could send it this slowly. */
const UPLOAD_BYTES_PER_MS = 1_000;

export const CHORE_KEY = 'chore';
export const NOTICE_KEY = 'notice';

export function keyOf(action: Exclude<Action, { do: 'record' }>): string {
  return action.do === 'call' ? `call:${action.step}` : CHORE_KEY;
}

/** Undefined when the action must wait, for an approval or for a worker with more time. */
export async function jobFor(
  engine: Engine,
  run: Run,
  action: Exclude<Action, { do: 'record' }>,
  fits: Fits,
): Promise<Job | undefined> {
  const hold = (error: unknown): RunEvent[] => {
    engine.log.warn({ run: run.id, err: error }, 'The run is held up');
    const until = engine.now() + Math.min(500 * 2 ** run.faults, 300_000);
    return [{ type: 'held', reason: messageOf(error), until, fault: true }];
  };
  if (action.do === 'call') {
    return callJob(engine, run, action, fits).catch((error: unknown) => ({ key: 'hold', before: hold(error) }));
  }
  if (!fits(CHORE_MS)) return undefined;
  const work = (): Promise<RunEvent[]> => CHORES[action.chore](engine, run).catch(hold);
  // These are quick and safe to repeat, so they share a write with the first claims. A follow-up's admission may wait.
  const isQuick =
    action.chore === 'start' ||
    action.chore === 'keep_authority' ||
    (action.chore === 'admit' && run.request.ask.kind !== 'text');
  return isQuick ? { key: CHORE_KEY, before: await work() } : { key: CHORE_KEY, before: [], run: work };
}

export function noticeJob(engine: Engine, run: Run, now: number, fits: Fits): Job | undefined {
  const notice = nextNotice(run);
  const uploadMs = notice?.kind === 'file' ? notice.file.size / UPLOAD_BYTES_PER_MS : 0;
  if (!notice || (run.deliveries.get(notice.key)?.retryAt ?? 0) > now || !fits(NOTICE_MS + uploadMs)) return undefined;
  return {
    key: NOTICE_KEY,
    before: [{ type: 'posting', key: notice.key }],
    run: async () => [await deliver(engine, run, notice)],
  };
}
