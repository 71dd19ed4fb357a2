import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../errors.ts';
import { writeDurably } from './durable-file.ts';

const FORMAT_VERSION = 1;
const MAX_LISTED = 5;
const STICKY_BIT = 0o1000;

/** Another process owns the data folder. A command should go through that process instead. */
export class FolderInUseError extends UsageError {
  constructor(dataDir: string) {
    super(`Another Skillhand process is using ${dataDir}. Stop it, or set SKILLHAND_DATA_DIR to another folder.`);
  }
}

/** Something that was stored is gone or changed. Nothing may be written to the folder. */
export class DamagedFolderError extends UsageError {
  constructor(dataDir: string, damage: string[]) {
    super(
      [
        `The data folder ${dataDir} is damaged or incomplete, so Skillhand has left it untouched.`,
        ...listed(damage),
        'Put back what is missing, or restore a backup with `skillhand restore FILE`, which keeps what is there now.',
        'If there is no backup, `skillhand salvage` goes on with what can still be read.',
      ].join('\n'),
    );
  }
}

/** The first few findings, as lines of a list. */
export function listed(damage: string[]): string[] {
  const more = damage.length > MAX_LISTED ? [`And ${damage.length - MAX_LISTED} more.`] : [];
  return [...damage.slice(0, MAX_LISTED), ...more].map((finding) => `  - ${finding}`);
}

/** Makes the data folder if need be, closes it to other users, checks its format, and returns its real path. */
export async function prepareDataFolder(dataDir: string): Promise<string> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    if ((await stat(dataDir)).mode & STICKY_BIT) throw new Error('it is shared by all users of this machine');
    await checkFormat(join(dataDir, 'format-version'));
    await chmod(dataDir, 0o700);
    return await realpath(dataDir);
  } catch (cause) {
    if (cause instanceof UsageError) throw cause;
    const fix = 'Set SKILLHAND_DATA_DIR to a folder of its own that you can write to.';
    throw new UsageError(`Cannot keep data in ${dataDir}: ${messageOf(cause)}. ${fix}`, { cause });
  }
}

async function checkFormat(marker: string): Promise<void> {
  if (!existsSync(marker)) await writeDurably(marker, `${marker}.${randomUUID()}`, Buffer.from(`${FORMAT_VERSION}\n`));
  const found = (await readFile(marker, 'utf8')).trim();
  if (found === String(FORMAT_VERSION)) return;
  if (!/^\d+$/.test(found)) {
    throw new UsageError(`${marker} is damaged. It holds only the format's number, so remove it and start again.`);
  }
  throw new UsageError(
    `${marker} says format "${found}", and this Skillhand reads format ${FORMAT_VERSION}. ` +
      'Upgrade Skillhand, restore a backup, or set SKILLHAND_DATA_DIR to another folder.',
  );
}

/** Where a file lies while it arrives. Whoever comes to own the data folder empties it. */
export function scratchFolder(dataDir: string): string {
  return join(dataDir, 'unfinished-files');
}
