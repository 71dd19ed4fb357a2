import { copyFileSync, existsSync, linkSync, mkdirSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf, UsageError } from '../../../errors.ts';
import { keysUnder } from '../folder/file-list.ts';
import { makeWorkFolder, partsOf } from '../folder/layout.ts';
import type { OpenFolder } from '../folder/open-folder.ts';
import { dataFiles } from '../store/leveldb/file-names.ts';

const LINKS_PER_TURN = 200;

/** Freezes the data as a crash would find it, in a work folder for the process `pid`. Returns that folder's name. */
export async function takeSnapshot(folder: OpenFolder, pid: number): Promise<string> {
  let snapshot: string | undefined;
  try {
    snapshot = await makeWorkFolder(folder.path, pid);
    await freeze(folder, snapshot);
    return basename(snapshot);
  } catch (cause) {
    if (snapshot) await rm(snapshot, { recursive: true, force: true });
    const message = `Cannot take a snapshot in ${folder.path}: ${messageOf(cause)}. It needs a little room there.`;
    throw new UsageError(message, { cause });
  }
}

/** Stored files are replaced and never edited, so a hard link keeps one as it is, and takes no room. */
function freeze({ path, store, inventory }: OpenFolder, snapshot: string): Promise<void> {
  const [from, to] = [partsOf(path), partsOf(snapshot)];
  for (const part of [to.store, to.files, to.storage]) mkdirSync(part, { mode: 0o700 });

  // Requests wait while the store is closed, so the bulk is linked before that, and only the changes then.
  return inventory.watching(async (changed) => {
    let count = 0;
    for (const key of keysUnder(from.files)) {
      link(from.files, to.files, key);
      if (++count % LINKS_PER_TURN === 0) await nextTurn();
    }
    await store.whileClosed(async () => {
      for (const name of dataFiles(from.store)) link(from.store, to.store, name);
      for (const key of changed) link(from.files, to.files, key);
      for (const part of ['storage', 'playground'] as const) {
        for (const key of keysUnder(from[part])) link(from[part], to[part], key);
      }
      for (const part of ['format', 'storeMark', 'fileList', 'key', 'keyMark'] as const) {
        if (existsSync(from[part])) copyFileSync(from[part], to[part]);
      }
    });
  });
}

/** Makes the key in `to` what it is in `from`, which may be absent. */
function link(from: string, to: string, key: string): void {
  const [source, target] = [join(from, key), join(to, key)];
  rmSync(target, { force: true });
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  try {
    linkSync(source, target);
  } catch {
    // Some file systems have no hard links.
    if (existsSync(source)) copyFileSync(source, target);
  }
}
