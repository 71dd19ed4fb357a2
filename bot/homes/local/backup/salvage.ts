import { existsSync } from 'node:fs';
import { copyFile, cp, mkdir, readFile, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { messageOf, UsageError } from '../../../errors.ts';
import { ALL_FILES, folderDamage } from '../folder/damage.ts';
import { makeAsideFolder, makeWorkFolder, partsOf } from '../folder/layout.ts';
import { openFolder } from '../folder/open-folder.ts';
import type { Settings } from '../settings.ts';
import { storeDamage } from '../store/damage.ts';
import { LevelDb } from '../store/dynalite.ts';
import { whileUnowned } from '../store/index.ts';
import { dataFiles } from '../store/leveldb/file-names.ts';
import { isTableWhole } from '../store/leveldb/table.ts';
import { type SetBack, setBack } from './set-back.ts';

export interface Salvaged extends SetBack {
  damage: string[];
  /** Where a copy of the store and its marks is, as they were. */
  set_aside: string;
}

/** Accepts the loss in a damaged folder, and makes the rest usable. Undefined if the folder is whole. */
export async function salvage(settings: Settings): Promise<Salvaged | undefined> {
  const { dataDir, env } = settings;
  const parts = partsOf(dataDir);
  if (!existsSync(dataDir)) return undefined;
  if (existsSync(parts.swapMark)) throw new UsageError('A restore was cut off. Run `skillhand restore FILE` again.');

  const found = await whileUnowned(dataDir, async () => {
    const damage = await folderDamage(dataDir, env, ALL_FILES);
    if (damage.length === 0) return undefined;
    const aside = await setAside(dataDir).catch((cause: unknown) => {
      throw new UsageError(`Cannot salvage ${dataDir}: ${messageOf(cause)}.`, { cause });
    });
    return { damage, set_aside: aside };
  });
  if (!found) return undefined;

  // From here on the folder's evidence is made anew, from what is there.
  for (const list of [parts.fileList, parts.storeMark]) await rm(list, { force: true });
  const folder = await openFolder(settings, async () => []);
  return { ...found, ...(await setBack(folder).finally(folder.close)) };
}

async function setAside(dataDir: string): Promise<string> {
  const { store, storeMark, fileList, storageList, key, keyMark } = partsOf(dataDir);
  const aside = await makeAsideFolder(dataDir, 'salvage');
  for (const path of [storeMark, fileList, storageList, key, keyMark].filter(existsSync)) {
    await copyFile(path, join(aside, basename(path)));
  }
  if (!existsSync(store)) return aside;
  if ((await storeDamage(store)).length === 0) {
    await cp(store, partsOf(aside).store, { recursive: true, filter: (path) => basename(path) !== 'LOCK' });
    return aside;
  }
  const work = await makeWorkFolder(dataDir);
  await rebuild(store, partsOf(work).store);
  await rename(store, partsOf(aside).store);
  await rename(partsOf(work).store, store);
  await rm(work, { recursive: true });
  return aside;
}

/** LevelDB's repair skips what is broken in a log, but would take a changed table at its word. */
async function rebuild(damaged: string, store: string): Promise<void> {
  await mkdir(store);
  for (const name of dataFiles(damaged)) {
    const path = join(damaged, name);
    const isUsable = name.endsWith('.log') || (name.endsWith('.ldb') && isTableWhole(await readFile(path)));
    if (isUsable) await copyFile(path, join(store, name));
  }
  if (dataFiles(store).length > 0) await LevelDb.repair(store);
  await rm(join(store, 'lost'), { recursive: true, force: true });
}
