import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../../errors.ts';
import { proveRoom } from '../durable-file.ts';
import { storeDamage } from './damage.ts';
import type { Dynalite } from './dynalite.ts';
import { fileName, logNumbers } from './leveldb/file-names.ts';

/** However many requests fail, the disk is tried no more often than this. */
const RETRY_MS = 250;
const SPARE_BYTES = 128 * 1024;

/**
 * A store that takes no write after a failed one until it has been reopened, which starts a new log. Reads go on
 * meanwhile. Each request tries to reopen it, so it recovers as soon as the disk allows.
 */
export class RecoveringStore {
  readonly #path: string;
  readonly #open: () => Promise<Dynalite>;
  #dynalite?: Dynalite;
  /** Why there is no `#dynalite`. */
  #openFailure?: unknown;
  #reopening?: Promise<unknown>;
  #recovery?: Promise<void>;
  #retryAt = 0;
  #owesCompaction = false;
  #isClosed = false;

  constructor(path: string, dynalite: Dynalite, open: () => Promise<Dynalite>) {
    this.#path = path;
    this.#dynalite = dynalite;
    this.#open = open;
  }

  run(operation: string, request: object): Promise<object> {
    return this.#use((dynalite) => dynalite.run(operation, request));
  }

  /** One that fails is made up for after the recovery. */
  async compact(): Promise<void> {
    this.#owesCompaction = true;
    await this.#use((dynalite) => dynalite.compact());
    this.#owesCompaction = false;
  }

  /** Why no write would be taken now, if so. */
  async fault(): Promise<string | undefined> {
    const failure = await this.#use(async (dynalite) => dynalite.failure()).catch((error: unknown) => error);
    return failure ? messageOf(failure) : undefined;
  }

  /** Runs `task` while the store's files stand still. Requests wait. */
  async whileClosed<T>(task: () => Promise<T>): Promise<T> {
    while (this.#reopening) await this.#reopening;
    if (this.#isClosed) throw new Error('The store is not open.');
    const result = this.#reopen(task).finally(() => {
      this.#reopening = undefined;
    });
    this.#reopening = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#reopening;
    await this.#dynalite?.close();
  }

  async #use<T>(use: (dynalite: Dynalite) => Promise<T>): Promise<T> {
    if (this.#reopening) await this.#reopening;
    const hasFailed = !this.#dynalite || this.#dynalite.failure();
    if (hasFailed && !this.#isClosed && performance.now() >= this.#retryAt) {
      this.#recovery ??= this.#recover().finally(() => {
        this.#recovery = undefined;
      });
      await this.#recovery;
    }
    while (this.#reopening) await this.#reopening;
    if (!this.#dynalite) throw this.#openFailure;
    return use(this.#dynalite);
  }

  async #recover(): Promise<void> {
    try {
      // Reopening turns the logs into a table. If that failed too, reads would stop, so the room is proved first.
      const sizes = logNumbers(this.#path).map((log) => statSync(join(this.#path, fileName(log, 'log'))).size);
      await proveRoom(
        dirname(this.#path),
        sizes.reduce((sum, size) => sum + size / 2, SPARE_BYTES),
      );
      await this.whileClosed(async () => {});
      if (!this.#dynalite) throw this.#openFailure;
      if (this.#owesCompaction) this.compact().catch(() => {});
    } catch {
      // The request that led here fails with the store's own fault.
      this.#retryAt = performance.now() + RETRY_MS;
    }
  }

  async #reopen<T>(task: () => Promise<T>): Promise<T> {
    await this.#dynalite?.close();
    const wasSound = this.#dynalite && !this.#dynalite.failure();
    this.#dynalite = undefined;
    const open = async (): Promise<void> => {
      const damage = wasSound ? [] : await storeDamage(this.#path);
      if (damage.length > 0) throw new Error(damage.join(' '));
      this.#dynalite = await this.#open();
    };
    return task().finally(() =>
      open().catch((error: Error) => {
        this.#openFailure = error.cause ?? error;
      }),
    );
  }
}
