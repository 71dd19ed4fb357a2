import { existsSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Env } from '../settings.ts';
import { hasStore, storeDamage } from '../store/damage.ts';
import { readLogMark } from '../store/log-mark.ts';
import { type Claim, claimOf, readList } from './file-list.ts';
import { isAnchor, isSoundAnchor } from './inventory.ts';
import { isMarkedKey, storedKey } from './journal-key.ts';
import { partsOf } from './layout.ts';

/** How much of the stored files is read: so much of their list, from its end, and so much content, newest first. */
export interface Reach {
  listBytes: number;
  contentBytes: number;
}

/** About 5,000 files, so that start-up does not slow as they pile up. */
export const NEWEST_FILES: Reach = { listBytes: 320 * 1024, contentBytes: 256 * 1024 * 1024 };
export const ALL_FILES: Reach = { listBytes: Infinity, contentBytes: Infinity };

/** What is wrong with a data folder, a sentence for each finding. It writes nothing there. */
export async function folderDamage(folder: string, env: Env, reach: Reach): Promise<string[]> {
  const parts = partsOf(folder);
  if (existsSync(parts.swapMark)) return ['A restore was cut off half way.'];
  if (!hasStore(parts.store)) {
    // All of these are made after the store.
    const wasUsed = [parts.key, parts.keyMark, parts.files, parts.storage].some(existsSync);
    return wasUsed ? ['store/ is missing or empty.'] : storeDamage(parts.store);
  }
  const inStore = await storeDamage(parts.store);
  if (inStore.length > 0) return inStore;

  const key = storedKey(folder, env);
  const isMarked = key && isMarkedKey(folder, key) && existsSync(parts.fileList) && readLogMark(parts.store);
  if (!isMarked) {
    const inJournal = await (await import('./journal-damage.ts')).journalDamage(folder, env);
    if (inJournal.length > 0) return inJournal;
  }
  return fileDamage(folder, key, reach);
}

/** The same, for the stored files alone. Without the key, an anchor has only to be there. */
export async function fileDamage(folder: string, key: string | undefined, reach: Reach): Promise<string[]> {
  const { files, fileList, storage, storageList, keyMark } = partsOf(folder);
  const missing = existsSync(keyMark) ? [files, storage].filter((path) => !existsSync(path)) : [];
  if (missing.length > 0) return missing.map((path) => `${basename(path)}/ is missing.`);
  return [
    ...(await brokenClaims(files, await readList(fileList, reach.listBytes), reach, key)),
    ...(await brokenClaims(storage, await readList(storageList), reach)),
  ];
}

async function brokenClaims(root: string, claims: Claim[], reach: Reach, journalKey?: string): Promise<string[]> {
  let bytesLeft = reach.contentBytes;
  async function holds([key, size, crc]: Claim, foundSize: number): Promise<boolean> {
    if (basename(root) === 'files' && isAnchor(key)) return !journalKey || isSoundAnchor(root, key, journalKey);
    if (size !== foundSize || size > bytesLeft) return size === foundSize;
    bytesLeft -= size;
    return (await claimOf(root, key))[2] === crc;
  }

  const damage: string[] = [];
  for (const claim of claims.reverse()) {
    const found = statSync(join(root, claim[0]), { throwIfNoEntry: false });
    if (found?.isFile() && (await holds(claim, found.size))) continue;
    damage.push(`${basename(root)}/${claim[0]} is ${found ? 'cut short or changed' : 'missing'}.`);
  }
  return damage;
}
