import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { backoffMs } from '../../backoff.ts';
import { nextDueAt } from '../decide/decide.ts';
import type { Engine } from '../engine.ts';
import type { RunEvent } from '../record/events.ts';
import { RECEIPT_QUEUE } from '../record/notices.ts';
import type { RunLog } from '../record/run-log.ts';
import { Bell } from './bell.ts';
import type { Job } from './job.ts';
import { ReceiptRefresher } from './receipt-refresher.ts';
import { abandon, stageDecisions } from './stage-decisions.ts';

export interface WorkerOptions {
  /** The caller knows that every earlier worker on this run is dead, so their leases and claims are void at once. */
  sole?: boolean;
  /** When the worker's own time is up. It starts nothing that could outlast this. */
  deadline?: number;
  /** Waits up to this long are sat out in the worker. Longer ones are the driver's. */
  lingerMs?: number;
  /** The driver rings it when someone has appended to the run. Without that, the worker looks every few seconds. */
  bell?: Bell;
  /** Asks the worker to start nothing more, and to park once what is in flight has ended. */
  signal?: AbortSignal;
}

interface Leaving {
  wakeAt?: number;
  /** False when another worker has taken the run over. */
  isParked: boolean;
}

const LEASE_MS = 60_000;
const LOOK_MS = 2_000;
const STORE_ATTEMPTS = 8;
const HOLD_MS = 1_000;

/**
 * One tenure of a run's lease. Each turn stages what has happened and what follows from it, commits all of that in
 * one write, and only then starts the effects. So a step's result and the next step's claim share a write.
 */
export class Worker {
  readonly #engine: Engine;
  readonly #log: RunLog;
  readonly #options: WorkerOptions;
  readonly #id = randomUUID().slice(0, 13);
  readonly #parkedAtLength: number | undefined;
  readonly #bell: Bell;
  readonly #receipt: ReceiptRefresher;
  readonly #inFlight = new Map<string, Promise<void>>();
  /** What finished jobs have reported. Unlike decisions, these stay true when another writer comes first. */
  readonly #facts: RunEvent[] = [];
  #isHolding = false;

  constructor(engine: Engine, log: RunLog, options: WorkerOptions) {
    this.#engine = engine;
    this.#log = log;
    this.#options = options;
    this.#parkedAtLength = log.run.isParked ? log.head.length : undefined;
    this.#bell = options.bell ?? new Bell();
    this.#receipt = new ReceiptRefresher(engine, log.head.length);
  }

  /** Works until the run can only wait. Even when it throws, nothing that it started is still in flight. */
  async work(): Promise<Leaving> {
    try {
      for (;;) {
        const turn = await this.#takeTurn();
        if (typeof turn === 'object') return turn;
        if (turn === 'committed' && this.#facts.length > 0) continue;
        const news = await this.#patiently(() => this.#log.catchUp());
        if (news.some((event) => event.type === 'leased')) return await this.#surrender();
      }
    } finally {
      await Promise.all(this.#inFlight.values());
      await this.#receipt.stop();
    }
  }

  /** Stages, commits, starts the effects, and waits for something to happen. Or parks the run, and leaves. */
  async #takeTurn(): Promise<Leaving | 'committed' | 'outrun'> {
    const engine = this.#engine;
    const now = engine.now();
    const busy = [...this.#inFlight.keys()];
    const factCount = this.#stageFacts(now);
    let isOutOfTime = false;
    const fits = (neededMs: number): boolean => {
      isOutOfTime ||= !this.#fits(neededMs);
      return !isOutOfTime;
    };
    const jobs = await stageDecisions({ engine, log: this.#log, now, fits, busy });

    const wakeAt = nextDueAt(this.#log.run, now);
    const isDueSoon = (wakeAt ?? Infinity) - now <= (this.#options.lingerMs ?? LOOK_MS) && this.#fits(LOOK_MS);
    const parks = jobs.size === 0 && busy.length === 0 && (isOutOfTime || !isDueSoon);
    const leaving = { wakeAt: isOutOfTime ? now : wakeAt, isParked: true };
    if (parks && !(await this.#stageParking(now))) return leaving;
    if (!(await this.#commit(jobs))) return 'outrun';
    this.#facts.splice(0, factCount);
    if (parks) return leaving;

    for (const [lane, job] of jobs) this.#start(lane, job);
    this.#receipt.refreshSoon(this.#log.run, () => this.#bell.ring());
    await this.#bell.wait(Math.min(LOOK_MS, (wakeAt ?? Infinity) - engine.now()));
    return 'committed';
  }

  /** Stages the lease if it is running out, and what finished jobs have reported. Returns how many facts that was. */
  #stageFacts(now: number): number {
    const { lease } = this.#log.run;
    if (lease?.worker !== this.#id || lease.until - now < LEASE_MS / 2) {
      this.#log.stage({ type: 'leased', worker: this.#id, until: now + LEASE_MS, sole: this.#options.sole }, now);
    }
    for (const fact of this.#facts) this.#log.stage(fact, now);
    return this.#facts.length;
  }

  /** False if the worker found nothing to do, and so has nothing to write. */
  async #stageParking(now: number): Promise<boolean> {
    const { head, staged } = this.#log;
    if (head.length === this.#parkedAtLength && staged.length === 1) return false;
    await this.#receipt.refreshToPark(this.#log.run);
    this.#log.stage({ type: 'parked' }, now);
    return true;
  }

  async #commit(jobs: Map<string, Job>): Promise<boolean> {
    let isCommitted = false;
    try {
      isCommitted = await this.#patiently(() => this.#log.commit());
      return isCommitted;
    } finally {
      if (!isCommitted) await abandon(jobs);
    }
  }

  #start(lane: string, { run }: Job): void {
    const finish = (events: RunEvent[] = []): void => {
      this.#facts.push(...events);
      this.#inFlight.delete(lane);
      this.#bell.ring();
    };
    // An update that is still on its way must not land on top of the final receipt.
    const ready = lane === RECEIPT_QUEUE ? this.#receipt.landed() : Promise.resolve();
    this.#inFlight.set(lane, ready.then(() => run?.()).then(finish));
  }

  /** Another worker has the lease. What this one's calls came to is still true, and may settle an unknown outcome. */
  async #surrender(): Promise<Leaving> {
    await Promise.all(this.#inFlight.values());
    const results = this.#facts.filter(({ type }) => type === 'step_returned' || type === 'posted');
    do {
      await this.#patiently(() => this.#log.catchUp());
      for (const result of results) this.#log.stage(result, this.#engine.now());
    } while (!(await this.#patiently(() => this.#log.commit())));
    return { wakeAt: this.#engine.now(), isParked: false };
  }

  #fits(neededMs: number): boolean {
    return !this.#options.signal?.aborted && this.#engine.now() + neededMs <= (this.#options.deadline ?? Infinity);
  }

  /** Rides out a short fault of the store, since giving up would lose the results in hand. */
  async #patiently<Value>(attempt: () => Promise<Value>): Promise<Value> {
    for (let count = 1; ; count++) {
      try {
        return await attempt();
      } catch (error) {
        if (count >= STORE_ATTEMPTS) await this.#holdOn(error);
        else {
          this.#engine.log.warn({ run: this.#log.run.id, err: error }, 'The store failed');
          await sleep(
            backoffMs({ firstMs: 10, factor: 3, mostMs: this.#options.sole ? HOLD_MS : undefined }, count - 1),
          );
        }
      }
    }
  }

  /** A sole worker has no time limit and no successor, so it keeps its results for as long as the fault lasts. */
  async #holdOn(error: unknown): Promise<void> {
    const { sole, signal } = this.#options;
    const hasResults = this.#facts.length + this.#inFlight.size > 0 && !this.#log.head.isClosed;
    if (!sole || signal?.aborted || !hasResults) throw error;
    if (!this.#isHolding) this.#engine.log.error({ run: this.#log.run.id, err: error }, 'Results wait to be stored');
    this.#isHolding = true;
    await sleep(HOLD_MS);
  }
}
