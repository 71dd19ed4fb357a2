import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseAnchor } from '../../../store/journal/anchors.ts';
import { appendToList, type Claim, claimOf, compactList, keysUnder, writeList } from './file-list.ts';
import { partsOf } from './layout.ts';

/** An anchor is rewritten whenever its run rests. It carries its own proof, so its claim holds for every version. */
export function isAnchor(key: string): boolean {
  return key.startsWith('anchors/');
}

export function isSoundAnchor(root: string, key: string, journalKey: string): boolean {
  return parseAnchor(journalKey, basename(key), readFileSync(join(root, key))) !== 'invalid';
}

/** Keeps `files.list` in step with the file store, all of whose changes go through it. */
export class Inventory {
  readonly #root: string;
  readonly #list: string;
  readonly #lastChanges = new Map<string, Promise<unknown>>();
  readonly #watchers = new Set<Set<string>>();

  constructor(folder: string) {
    ({ files: this.#root, fileList: this.#list } = partsOf(folder));
  }

  /** Lists the files as they are, if there is no list. An anchor that is broken already is for the audit to report. */
  async adopt(journalKey: string): Promise<void> {
    if (existsSync(this.#list)) return;
    const claims: Claim[] = [];
    for (const key of keysUnder(this.#root)) {
      if (!isAnchor(key) || isSoundAnchor(this.#root, key, journalKey)) claims.push(await claimOf(this.#root, key));
    }
    writeList(this.#list, claims);
  }

  write(key: string, write: () => Promise<void>): Promise<void> {
    return this.#change(key, async () => {
      if (!isAnchor(key) && existsSync(join(this.#root, key))) appendToList(this.#list, [key]);
      await write();
      appendToList(this.#list, await claimOf(this.#root, key));
    });
  }

  delete(key: string, remove: () => Promise<void>): Promise<void> {
    return this.#change(key, async () => {
      appendToList(this.#list, [key]);
      await remove();
    });
  }

  compact(): void {
    compactList(this.#list);
  }

  /** Gives `task` a set that collects the keys which change while it runs. */
  async watching<T>(task: (changed: Set<string>) => Promise<T>): Promise<T> {
    const changed = new Set(this.#lastChanges.keys());
    this.#watchers.add(changed);
    return task(changed).finally(() => this.#watchers.delete(changed));
  }

  /** Changes to one key take turns, so that the last claim is of the last content. */
  #change(key: string, change: () => Promise<void>): Promise<void> {
    for (const changed of this.#watchers) changed.add(key);
    const result = (this.#lastChanges.get(key) ?? Promise.resolve()).then(change, change).finally(() => {
      if (this.#lastChanges.get(key) === result) this.#lastChanges.delete(key);
    });
    this.#lastChanges.set(key, result);
    return result;
  }
}
