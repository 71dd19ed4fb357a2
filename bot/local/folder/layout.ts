import { join } from 'node:path';

/** What a data folder holds. docs/data-folder.md says what each part is for. */
export function partsOf(folder: string): Record<keyof typeof NAMES, string> {
  const paths = Object.entries(NAMES).map(([part, name]) => [part, join(folder, name)]);
  return Object.fromEntries(paths);
}

const NAMES = {
  store: 'store',
  files: 'files',
  fileList: 'files.list',
  storage: 'storage',
  storageList: 'storage.list',
  key: 'journal.key',
  keyMark: 'key.mark',
  /** There only while a restore swaps the folder's content. */
  swapMark: 'restore.mark',
};

/** Folders that hold other data than the bot's own: what a restore or a salvage set aside, and what is under way. */
export const GUEST_FOLDER = /^(before-(restore|salvage)-|snapshot-|restoring-|lost\+found$)/;

/** What lasts no longer than the process that made it. */
export const PASSING = /^(owner\.sock|skill-homes|unfinished-files|probe-.*|.*\.draft)$/;
