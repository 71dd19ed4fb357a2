import { existsSync } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../../errors.ts';
import { DamagedFolderError } from '../data-folder.ts';
import { ALL_FILES, fileDamage } from '../folder/damage.ts';
import { isMarkedKey, storedKey } from '../folder/journal-key.ts';
import { partsOf } from '../folder/layout.ts';
import { openFolder } from '../folder/open-folder.ts';
import { afterHandover } from '../handover.ts';
import { connectOwner } from '../owner-socket.ts';
import type { Settings } from '../settings.ts';
import { storeDamage } from '../store/damage.ts';
import { pack } from './archive.ts';
import type { Keeping } from './keeping.ts';
import { takeSnapshot } from './snapshot.ts';

export interface Backup {
  file: string;
  bytes: number;
  /** False where the key is kept in SKILLHAND_JOURNAL_KEY, to be apart from the data. */
  has_key: boolean;
}

/** Writes the data folder as it was at one moment. A damaged one is refused, so that it replaces no good backup. */
export async function backUp(settings: Settings, file: string): Promise<Backup> {
  const { dataDir, env } = settings;
  const parts = partsOf(dataDir);
  if (![parts.store, parts.storeMark, parts.files].some(existsSync)) {
    throw new UsageError(`There is no data in ${dataDir}. Set SKILLHAND_DATA_DIR to the bot's data folder.`);
  }
  const snapshot = join(dataDir, await afterHandover(() => snapshotOf(settings)));
  try {
    // A running bot may have a key that this command was not given.
    const key = [storedKey(snapshot, env)].find((it) => it && isMarkedKey(snapshot, it));
    const damage = [...(await storeDamage(partsOf(snapshot).store)), ...(await fileDamage(snapshot, key, ALL_FILES))];
    if (damage.length > 0) throw new DamagedFolderError(dataDir, damage);

    await pack(snapshot, file).catch((cause: unknown) => {
      throw new UsageError(`Cannot write the backup to ${file}: ${messageOf(cause)}.`, { cause });
    });
    return { file, bytes: (await stat(file)).size, has_key: isMarkedKey(snapshot, storedKey(snapshot, {}) ?? '') };
  } finally {
    await rm(snapshot, { recursive: true, force: true });
  }
}

async function snapshotOf(settings: Settings): Promise<string> {
  const owner = await connectOwner<Keeping>(settings.dataDir);
  if (owner) return owner.snapshot(process.pid).finally(owner.close);
  const folder = await openFolder(settings);
  return takeSnapshot(folder, process.pid).finally(folder.close);
}
