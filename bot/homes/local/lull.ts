import { setImmediate as nextTurn } from 'node:timers/promises';

const MAX_WAIT_MS = 400;

/**
 * The ingress and the workers share one thread. So work waits while requests are being acknowledged, which in a burst
 * lets all of them be acknowledged first, and costs a lone request nothing.
 */
export class Lull {
  readonly #acknowledging = new Set<Promise<unknown>>();
  #waiting?: Promise<void>;

  during<Value>(request: Promise<Value>): Promise<Value> {
    const settled = request.catch(() => {}).finally(() => this.#acknowledging.delete(settled));
    this.#acknowledging.add(settled);
    return request;
  }

  /** Slack sends one mention as two events. */
  get isBurst(): boolean {
    return this.#acknowledging.size > 2;
  }

  wait(): Promise<void> {
    this.#waiting ??= this.#untilQuiet().finally(() => {
      this.#waiting = undefined;
    });
    return this.#waiting;
  }

  async #untilQuiet(): Promise<void> {
    const limit = AbortSignal.timeout(MAX_WAIT_MS);
    const overdue = new Promise((resolve) => limit.addEventListener('abort', resolve));
    do {
      await Promise.race([Promise.all(this.#acknowledging), overdue]);
      // A new connection is accepted in one turn of the event loop, and read in the next.
      await nextTurn();
      await nextTurn();
    } while (this.#acknowledging.size > 0 && !limit.aborted);
  }
}
