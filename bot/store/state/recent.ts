export const FRESH_MS = 2_000;

/** A value from the store that may be two seconds old. Callers that ask at once share one read. */
export class Recent<Value> {
  readonly #load: () => Promise<Value>;
  #kept?: { value: Promise<Value>; at: number };

  constructor(load: () => Promise<Value>) {
    this.#load = load;
  }

  read(): Promise<Value> {
    // The wall clock, since a frozen function's own timers may stand still.
    if (!this.#kept || Math.abs(Date.now() - this.#kept.at) > FRESH_MS) {
      this.#kept = { value: this.#load(), at: Date.now() };
      this.#kept.value.catch(() => this.forget());
    }
    return this.#kept.value;
  }

  forget(): void {
    this.#kept = undefined;
  }
}
