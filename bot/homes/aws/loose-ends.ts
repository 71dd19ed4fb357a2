import type { Logger } from 'pino';

/** Work that no request needs to wait for. The function still does before it answers, since Lambda then freezes it. */
export class LooseEnds {
  readonly #log: Logger;
  readonly #open = new Set<Promise<unknown>>();

  constructor(log: Logger) {
    this.#log = log;
  }

  async add(work: Promise<unknown>): Promise<void> {
    const watched = work
      .catch((err: unknown) => this.#log.warn({ err }, 'Work that nothing waited for failed'))
      .finally(() => this.#open.delete(watched));
    this.#open.add(watched);
  }

  async tiedUp(): Promise<void> {
    while (this.#open.size > 0) await Promise.all(this.#open);
  }
}
