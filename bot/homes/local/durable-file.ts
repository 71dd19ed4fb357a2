import { randomBytes, randomUUID } from 'node:crypto';
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export const PROBE_PREFIX = 'probe-';

/**
 * Writes a file so that a crash leaves the old content or the new, and resolves once it is on disk.
 * `scratchPath` must be unused and on the same file system. The folder of `path` must exist.
 */
export async function writeDurably(
  path: string,
  scratchPath: string,
  content: Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> {
  try {
    await writeFile(scratchPath, content, { mode: 0o600, flush: true });
    await rename(scratchPath, path);
  } catch (error) {
    await rm(scratchPath, { force: true });
    throw error;
  }
  await sync(dirname(path));
}

/** Makes a folder below `root`. Every level is synced, since a concurrent writer may have made it and not synced yet. */
export async function makeFolderDurably(root: string, folder: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const parents: string[] = [];
  for (let level = folder; level.length > root.length; level = dirname(level)) parents.push(dirname(level));
  await Promise.all(parents.map(sync));
}

/** Throws what a write of this size to the folder would throw. */
export async function proveRoom(folder: string, bytes: number): Promise<void> {
  const path = join(folder, `${PROBE_PREFIX}${randomUUID()}`);
  // Random, so that a file system that compresses has to find the room too.
  await writeFile(path, randomBytes(Math.ceil(bytes)), { mode: 0o600 }).finally(() => rm(path, { force: true }));
}

export async function sync(path: string): Promise<void> {
  const handle = await open(path, 'r');
  await handle.sync().finally(() => handle.close());
}
