import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';

/** What lasts in a data folder, and so goes into a backup. `backup/snapshot.ts` must know how to freeze each part. */
const LASTING = {
  format: 'format-version',
  store: 'store',
  storeMark: 'store.mark',
  files: 'files',
  fileList: 'files.list',
  storage: 'storage',
  storageList: 'storage.list',
  key: 'journal.key',
  keyMark: 'key.mark',
  playground: 'playground',
};

export const LASTING_NAMES = Object.values(LASTING);

/** `swapMark` is there only while a restore exchanges the folder's content. */
export function partsOf(folder: string): Record<keyof typeof LASTING | 'swapMark', string> {
  const names = Object.entries({ ...LASTING, swapMark: 'restore.mark' });
  return Object.fromEntries(names.map(([part, name]) => [part, join(folder, name)])) as ReturnType<typeof partsOf>;
}

/** Makes a folder for a command's work, on the same disk as the data. It is cleared away once `pid` is gone. */
export function makeWorkFolder(folder: string, pid = process.pid): Promise<string> {
  return mkdtemp(join(folder, `work-${pid}-`));
}

export function workerOf(name: string): number | undefined {
  return Number(/^work-(\d+)-/.exec(name)?.[1]) || undefined;
}

/** Makes a folder for what a command replaces. Skillhand never removes one. */
export function makeAsideFolder(folder: string, command: 'restore' | 'salvage'): Promise<string> {
  return mkdtemp(join(folder, `before-${command}-${new Date().toISOString().slice(0, 10)}-`));
}
