/** Opening a LevelDB store rewrites it. These open another one, in a temporary folder, that borrows its files. */
import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LevelDb } from './dynalite.ts';
import { dataFiles } from './leveldb/file-names.ts';

/** Gives `use` the path of a store with the same content. LevelDB never changes a table, so those are only linked. */
export function withStandIn<T>(store: string, use: (standIn: string) => Promise<T>): Promise<T> {
  return inEmptyStore(async (standIn) => {
    for (const name of dataFiles(store)) {
      await (name.endsWith('.ldb') ? symlink : copyFile)(join(store, name), join(standIn, name));
    }
    return use(standIn);
  });
}

/** Holds the store's lock for the length of `task`. Fails as opening the store would, if another process has it. */
export async function whileLocked<T>(store: string, task: () => Promise<T>): Promise<T> {
  const lock = join(store, 'LOCK');
  if (!existsSync(lock)) return task();
  return inEmptyStore(async (standIn) => {
    await symlink(lock, join(standIn, 'LOCK'));
    const holder = new LevelDb(standIn);
    await holder.open();
    return task().finally(() => holder.close());
  });
}

async function inEmptyStore<T>(use: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'skillhand-'));
  try {
    await mkdir(join(folder, 'store'));
    return await use(join(folder, 'store'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
