import { backoffMs } from '../../backoff.ts';
import { messageOf } from '../../errors.ts';
import { nextDueAt } from '../decide/decide.ts';
import type { Engine } from '../engine.ts';
import { RECEIPT } from '../record/notices.ts';
import type { Run } from '../record/run.ts';

/** Every run in the workspace shares 50 edits a minute, so the longer one goes on, the fewer it takes. */
const INTERVALS = { firstMs: 1_200, factor: 1.5, mostMs: 15_000 };
const LASTING_MS = 60_000;

/** Keeps a receipt current while its run goes on, however fast the steps go by. */
export class ReceiptRefresher {
  readonly #engine: Engine;
  #shownLength: number;
  #turns = 0;
  #isDue = false;
  #timer?: NodeJS.Timeout;
  #updating: Promise<void> = Promise.resolve();

  constructor(engine: Engine, shownLength: number) {
    this.#engine = engine;
    this.#shownLength = shownLength;
  }

  /** Call it only with what is committed. `remind` asks the caller to call again. */
  refreshSoon(run: Run, remind: () => void): void {
    if (this.#isDue) void this.#refresh(run, false);
    else if (this.#isStale(run)) {
      this.#timer ??= setTimeout(
        () => {
          this.#isDue = true;
          remind();
        },
        backoffMs(INTERVALS, this.#turns++),
      );
    }
  }

  /** What the receipt shows as the run is parked stays until the run is woken. */
  refreshToPark(run: Run): Promise<void> {
    const now = this.#engine.now();
    return this.#refresh(run, (nextDueAt(run, now) ?? Infinity) - now >= LASTING_MS);
  }

  landed(): Promise<void> {
    return this.#updating;
  }

  async stop(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#updating;
  }

  async #refresh(run: Run, lasts: boolean): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#isDue = false;
    await this.#updating;
    if (!this.#isStale(run)) return;
    this.#updating = this.#updating.then(() => this.#show(run, lasts));
    await this.#updating;
  }

  /** One that is left out or fails leaves the receipt stale, so its next turn shows what is the case by then. */
  async #show(run: Run, lasts: boolean): Promise<void> {
    const { length } = run;
    try {
      if (await this.#engine.surface.refresh(run, lasts)) this.#shownLength = length;
    } catch (error) {
      this.#engine.log.info({ run: run.id, reason: messageOf(error) }, 'A receipt lags');
    }
  }

  #isStale(run: Run): boolean {
    return !run.outcome && run.length > this.#shownLength && run.deliveries.get(RECEIPT)?.posted !== undefined;
  }
}
