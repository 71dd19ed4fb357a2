import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { backoffMs } from '../../backoff.ts';
import type { AdvanceOptions, Rest } from '../../engine/work/advance.ts';
import { Bell } from '../../engine/work/bell.ts';
import type { LeftOpen } from './left-open.ts';

type Advance = (run: string, options: AdvanceOptions) => Promise<Rest>;

interface Drive {
  bell: Bell;
  /** A wake came while the run was being advanced. */
  isWokenAgain: boolean;
  done?: Promise<void>;
}

/** A timer cannot wait for more than about 24 days, and drifts while the machine sleeps. */
const MAX_SLEEP_MS = 60_000;
const AFTER_FAULT = { firstMs: 250, mostMs: 5_000 };
/** Runs are taken up a few at a time, so that new requests get their share. One that waits on a call frees its place. */
const TAKING_UP = { atOnce: 4, placeMs: 100 };
/** How long the listing gives way, after each page, to the runs that are being worked on. */
const GIVE_WAY_MS = 40;

/**
 * Keeps calling `advance` on one machine. It never advances one run twice at once, and it owns the data folder, so
 * any other worker that the journal names is dead.
 */
export class LocalDriver {
  readonly #advance: Advance;
  readonly #log: Logger;
  readonly #beforeWork?: () => Promise<void>;
  readonly #drives = new Map<string, Drive>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #stopping = new AbortController();
  #takingUp?: Promise<void>;

  /** `beforeWork` may hold a woken run back for a moment. */
  constructor(advance: Advance, log: Logger, beforeWork?: () => Promise<void>) {
    this.#beforeWork = beforeWork;
    this.#advance = advance;
    this.#log = log;
  }

  wake(run: string): void {
    if (this.#stopping.signal.aborted) return;
    clearTimeout(this.#timers.get(run));
    this.#timers.delete(run);
    const current = this.#drives.get(run);
    if (current) {
      current.isWokenAgain = true;
      current.bell.ring();
      return;
    }
    const drive: Drive = { bell: new Bell(), isWokenAgain: false };
    this.#drives.set(run, drive);
    drive.done = this.#drive(run, drive);
  }

  /** Drives, in the background, the runs that an earlier process left open. */
  takeUp(find: () => AsyncIterable<LeftOpen[]>): void {
    this.#takingUp = this.#persist({}, 'The open runs could not be listed', new Bell(), () => this.#takeUp(find()));
  }

  get isIdle(): boolean {
    return this.#drives.size === 0;
  }

  /** Resolves when no run is being advanced. Sleeping runs do not count. */
  async idle(): Promise<void> {
    await this.#takingUp;
    while (this.#drives.size > 0) await this.#drivesDone();
  }

  /** Starts nothing more, and waits for the calls in flight. Open runs go on at the next start. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const { bell } of this.#drives.values()) bell.ring();
    await this.idle();
  }

  #drivesDone(): Promise<unknown> {
    return Promise.all([...this.#drives.values()].map(({ done }) => done));
  }

  async #takeUp(pages: AsyncIterable<LeftOpen[]>): Promise<void> {
    const limit = pLimit(TAKING_UP.atOnce);
    const turns: Promise<unknown>[] = [];
    const takeTurn = (run: string): Promise<unknown> => {
      this.wake(run);
      return Promise.race([this.#drives.get(run)?.done, sleep(TAKING_UP.placeMs)]);
    };
    for await (const page of pages) {
      if (this.#stopping.signal.aborted) break;
      for (const { run, wakeAt } of page) {
        if (wakeAt === undefined) turns.push(limit(takeTurn, run));
        // A run that has been woken meanwhile knows its own time better.
        else if (!this.#drives.has(run) && !this.#timers.has(run)) this.#sleep(run, wakeAt);
      }
      await this.#beforeWork?.();
      await Promise.race([this.#drivesDone(), sleep(GIVE_WAY_MS)]);
    }
    await Promise.all(turns);
  }

  async #drive(run: string, drive: Drive): Promise<void> {
    const { signal } = this.#stopping;
    let rest: Rest | undefined;
    await this.#beforeWork?.();
    do {
      rest = await this.#persist({ run }, 'The run could not be advanced', drive.bell, () => {
        drive.isWokenAgain = false;
        return this.#advance(run, { sole: true, bell: drive.bell, signal });
      });
    } while (drive.isWokenAgain && !signal.aborted);
    this.#drives.delete(run);
    if (rest?.next === 'sleep' && !signal.aborted) this.#sleep(run, rest.wakeAt);
  }

  /** Tries until it works, or the driver stops. */
  async #persist<T>(about: object, fault: string, bell: Bell, attempt: () => Promise<T>): Promise<T | undefined> {
    for (let faults = 0; !this.#stopping.signal.aborted; faults++) {
      try {
        return await attempt();
      } catch (err) {
        this.#log.error({ ...about, err }, `${fault}, and will be tried again`);
        await bell.wait(backoffMs(AFTER_FAULT, faults));
      }
    }
    return undefined;
  }

  #sleep(run: string, wakeAt: number): void {
    const check = (): void => (Date.now() >= wakeAt ? this.wake(run) : this.#sleep(run, wakeAt));
    this.#timers.set(run, setTimeout(check, Math.min(Math.max(wakeAt - Date.now(), 0), MAX_SLEEP_MS)));
  }
}
