import { messageOf } from '../../errors.ts';
import type { Engine } from '../engine.ts';
import { RECEIPT } from '../record/notices.ts';
import type { Run } from '../record/run.ts';

/** Slack allows about one update a second. */
const INTERVAL_MS = 1_200;

/** Keeps a receipt current while its run goes on, however fast the steps go by. */
export class ReceiptRefresher {
  readonly #engine: Engine;
  #shownLength: number;
  #isDue = false;
  #timer?: NodeJS.Timeout;
  #updating: Promise<void> = Promise.resolve();

  constructor(engine: Engine, shownLength: number) {
    this.#engine = engine;
    this.#shownLength = shownLength;
  }

  /** Call it only with what is committed. `remind` asks the caller to call again. */
  refreshSoon(run: Run, remind: () => void): void {
    if (this.#isDue) void this.refreshNow(run);
    else if (this.#isStale(run)) {
      this.#timer ??= setTimeout(() => {
        this.#isDue = true;
        remind();
      }, INTERVAL_MS);
    }
  }

  async refreshNow(run: Run): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#isDue = false;
    if (!this.#isStale(run)) return;
    this.#shownLength = run.length;
    this.#updating = this.#updating
      .then(() => this.#engine.surface.refresh(run))
      .catch((error: unknown) => this.#engine.log.info({ run: run.id, reason: messageOf(error) }, 'A receipt lags'));
    await this.#updating;
  }

  landed(): Promise<void> {
    return this.#updating;
  }

  async stop(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#updating;
  }

  #isStale(run: Run): boolean {
    return !run.outcome && run.length > this.#shownLength && run.deliveries.get(RECEIPT)?.posted !== undefined;
  }
}
