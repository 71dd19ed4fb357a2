import type { Logger } from 'pino';
import { backoffMs } from '../../backoff.ts';
import type { AdvanceOptions, Rest } from '../../engine/work/advance.ts';
import { Bell } from '../../engine/work/bell.ts';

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

  /** Resolves when no run is being advanced. Sleeping runs do not count. */
  async idle(): Promise<void> {
    while (this.#drives.size > 0) await Promise.all([...this.#drives.values()].map(({ done }) => done));
  }

  /** Starts nothing more, and waits for the calls in flight. Open runs go on at the next start. */
  async stop(): Promise<void> {
    this.#stopping.abort();
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const { bell } of this.#drives.values()) bell.ring();
    await this.idle();
  }

  async #drive(run: string, drive: Drive): Promise<void> {
    const { signal } = this.#stopping;
    let wakeAt: number | undefined;
    await this.#beforeWork?.();
    for (let faults = 0; !signal.aborted; ) {
      drive.isWokenAgain = false;
      try {
        const rest = await this.#advance(run, { sole: true, bell: drive.bell, signal });
        wakeAt = rest.next === 'sleep' ? rest.wakeAt : undefined;
        if (!drive.isWokenAgain) break;
      } catch (error) {
        this.#log.error({ run, err: error }, 'The run could not be advanced, and will be tried again');
        await drive.bell.wait(backoffMs(AFTER_FAULT, faults++));
      }
    }
    this.#drives.delete(run);
    if (wakeAt !== undefined && !signal.aborted) this.#sleep(run, wakeAt);
  }

  #sleep(run: string, wakeAt: number): void {
    const check = (): void => (Date.now() >= wakeAt ? this.wake(run) : this.#sleep(run, wakeAt));
    this.#timers.set(run, setTimeout(check, Math.min(Math.max(wakeAt - Date.now(), 0), MAX_SLEEP_MS)));
  }
}
