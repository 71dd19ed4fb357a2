import { LRUCache } from 'lru-cache';
import { FRESH_MS } from './recent.ts';
import type { StateStore } from './state-store.ts';

/** Counts that every request changes, such as of tokens. No invariant rests on them. */
export type Tallies = Pick<StateStore, 'get' | 'update'>;

interface Tally {
  pk: string;
  sk: string;
  value?: unknown;
  /** Set once it has changed. */
  unsaved?: Parameters<Tallies['update']>[3];
}

const SAVE_MS = 1_000;

/** For a process that has the store to itself: it counts in memory, and a crash loses at most the last second's counts. */
export class LocalTallies implements Tallies {
  readonly #state: StateStore;
  readonly #onFault: (error: unknown) => void;
  readonly #tallies = new Map<string, Promise<Tally>>();
  #timer?: NodeJS.Timeout;

  constructor(state: StateStore, onFault: (error: unknown) => void) {
    this.#state = state;
    this.#onFault = onFault;
  }

  async get<T>(pk: string, sk: string): Promise<T | undefined> {
    return (await this.#load(pk, sk)).value as T | undefined;
  }

  update: Tallies['update'] = async (pk, sk, change, expiry = {}) => {
    const tally = await this.#load(pk, sk);
    const value = change(tally.value as never);
    if (value === tally.value) return value;
    // A save may have forgotten it while it was loading.
    this.#tallies.set(keyOf(pk, sk), Promise.resolve(Object.assign(tally, { value, unsaved: expiry })));
    return value;
  };

  /** Stores what has changed, and forgets what has not since the last time. */
  async save(): Promise<void> {
    clearTimeout(this.#timer);
    const saves = [...this.#tallies].map(async ([key, loading]) => {
      const tally = await loading;
      const { pk, sk, value, unsaved } = tally;
      if (!unsaved) return void this.#tallies.delete(key);
      tally.unsaved = undefined;
      await this.#state.update(pk, sk, () => value, unsaved);
    });
    for (const it of await Promise.allSettled(saves)) if (it.status === 'rejected') this.#onFault(it.reason);
    this.#timer = undefined;
    if (this.#tallies.size > 0) this.#saveSoon();
  }

  #load(pk: string, sk: string): Promise<Tally> {
    const key = keyOf(pk, sk);
    const tally = this.#tallies.get(key) ?? this.#state.get(pk, sk).then((value) => ({ pk, sk, value }));
    this.#tallies.set(key, tally);
    tally.catch(() => this.#tallies.delete(key));
    this.#saveSoon();
    return tally;
  }

  #saveSoon(): void {
    this.#timer ??= setTimeout(() => this.save(), SAVE_MS).unref();
  }
}

/** For processes that share the store. Each change is atomic there, and a read may lack the last two seconds of others'. */
export class SharedTallies implements Tallies {
  readonly #state: StateStore;
  readonly #known = new LRUCache<string, { value: Promise<unknown>; at: number }>({ max: 100 });

  constructor(state: StateStore) {
    this.#state = state;
  }

  get<T>(pk: string, sk: string): Promise<T | undefined> {
    const known = this.#known.get(keyOf(pk, sk));
    const read = (): Promise<T | undefined> => this.#keep(pk, sk, this.#state.get<T>(pk, sk));
    return known && Math.abs(Date.now() - known.at) <= FRESH_MS ? (known.value as Promise<T>).catch(read) : read();
  }

  update: Tallies['update'] = (pk, sk, ...rest) => this.#keep(pk, sk, this.#state.update(pk, sk, ...rest));

  #keep<T>(pk: string, sk: string, value: Promise<T>): Promise<T> {
    this.#known.set(keyOf(pk, sk), { value, at: Date.now() });
    return value;
  }
}

function keyOf(pk: string, sk: string): string {
  return JSON.stringify([pk, sk]);
}
