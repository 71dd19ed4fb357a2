import { isDeepStrictEqual } from 'node:util';
import { writeAnchor } from '../../store/journal/anchors.ts';
import type { Engine } from '../engine.ts';
import { isSettled } from '../record/notices.ts';
import type { Run } from '../record/run.ts';
import { indexRun, summaryOf, unmarkOpen } from '../record/run-index.ts';
import { RunLog } from '../record/run-log.ts';
import { Worker, type WorkerOptions } from './worker.ts';

/** What the driver does next. */
export type Rest =
  /** Nothing: the run has ended, waits for a person, or has another driver. */
  | { next: 'stop'; reason: 'ended' | 'waiting' | 'superseded' }
  /** Call again at `wakeAt`, passing `sleptAtLength` back. */
  | { next: 'sleep'; wakeAt: number; sleptAtLength?: number };

export interface AdvanceOptions extends WorkerOptions {
  /** If the journal has grown since, a newer wake has taken over, and this driver stops. */
  sleptAtLength?: number;
  /** For a driver whose timers die with it, to store what it needs to set them again. */
  onParked?(run: Run, wakeAt?: number): Promise<void>;
}

/** A mark this old with no event behind it was left by a write that never happened, and was never acknowledged. */
const ORPHAN_MS = 900_000;

/** Moves a run as far as it can go now. Safe to call at any time, and twice at once. */
export async function advance(engine: Engine, id: string, options: AdvanceOptions = {}): Promise<Rest> {
  const isFresh = (markedAt: number): boolean => markedAt > engine.now() - ORPHAN_MS;
  // Nearly all work starts with the policy, so it is read beside the journal.
  engine.policy().catch(() => {});
  const log = await RunLog.open(engine.journal, id);
  if (!log || log.head.isClosed) {
    await unmarkOpen(engine.state, id, (mark) => isFresh(mark.at));
    return { next: 'stop', reason: 'ended' };
  }
  const rest = isSettled(log.run) ? undefined : await work(engine, log, options);
  if (rest) return rest;

  // The mark goes last: an ended run with neither a mark nor an anchor counts as tampered with.
  await Promise.all([indexRun(engine.state, log.run), writeAnchor(engine.journal, log.head)]);
  await unmarkOpen(engine.state, id, (mark) => mark.length > log.head.length && isFresh(mark.at));
  return { next: 'stop', reason: 'ended' };
}

/** Undefined once the run has settled. */
async function work(engine: Engine, log: RunLog, options: AdvanceOptions): Promise<Rest | undefined> {
  if (log.run.length > (options.sleptAtLength ?? Infinity)) return { next: 'stop', reason: 'superseded' };
  const { id, lease, isParked: wasParked } = log.run;
  if (lease && lease.until > engine.now() && !options.sole) return { next: 'sleep', wakeAt: lease.until };

  // A run that is not parked is new, has been steered, or has lost its worker, so the index may not know of it.
  const before = summaryOf(log.run);
  const indexing = wasParked ? undefined : indexRun(engine.state, log.run).catch(warnOf(engine, id));
  const { wakeAt, isParked } = await new Worker(engine, log, options).work().finally(() => indexing);
  if (isParked && !isSettled(log.run)) {
    const isIndexed = (await indexing) !== FAILED && isDeepStrictEqual(summaryOf(log.run), before);
    const writes = [isIndexed || indexRun(engine.state, log.run), writeAnchor(engine.journal, log.head)];
    await Promise.all([...writes, options.onParked?.(log.run, wakeAt)]).catch(warnOf(engine, id));
  }
  if (wakeAt !== undefined) return { next: 'sleep', wakeAt, sleptAtLength: isParked ? log.head.length : undefined };
  if (!isSettled(log.run)) return { next: 'stop', reason: 'waiting' };
  engine.log.info({ run: id, status: log.run.outcome?.status }, 'Run ended');
  await engine.trace?.(engine, log.run);
  return undefined;
}

const FAILED = 'failed';

/** A failure to index or anchor an open run must not cost it its worker or its timer. Its end makes up for it. */
function warnOf({ log }: Engine, run: string): (error: unknown) => typeof FAILED {
  return (err) => {
    log.warn({ run, err }, 'An open run was not anchored or indexed');
    return FAILED;
  };
}
