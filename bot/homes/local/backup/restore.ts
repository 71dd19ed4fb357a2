import { existsSync } from 'node:fs';
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../../errors.ts';
import { listed } from '../data-folder.ts';
import { sync } from '../durable-file.ts';
import { ALL_FILES, folderDamage } from '../folder/damage.ts';
import { LASTING_NAMES, makeAsideFolder, makeWorkFolder, partsOf } from '../folder/layout.ts';
import { openFolder } from '../folder/open-folder.ts';
import { afterHandover } from '../handover.ts';
import { connectOwner, OwnerGoneError } from '../owner-socket.ts';
import type { Env, Settings } from '../settings.ts';
import { hasStore } from '../store/damage.ts';
import { whileUnowned } from '../store/index.ts';
import { unpack } from './archive.ts';
import type { Keeping } from './keeping.ts';
import { type SetBack, setBack } from './set-back.ts';

export interface Restored extends SetBack {
  /** Where the data that was there has gone. */
  set_aside?: string;
}

/** Nothing in the data folder is touched until the whole backup has been unpacked beside it, and found sound. */
export async function restore({ dataDir, env }: Settings, file: string): Promise<Restored> {
  const work = await mkdir(dataDir, { recursive: true, mode: 0o700 })
    .then(() => makeWorkFolder(dataDir))
    .catch((cause: unknown) => {
      throw new UsageError(`Cannot restore into ${dataDir}: ${messageOf(cause)}.`, { cause });
    });
  try {
    const result = await stage(file, work, env);
    const aside = await afterHandover(async () => {
      await askToMakeWay(dataDir, work);
      return whileUnowned(dataDir, () => swap(dataDir, work));
    });
    return { ...result, set_aside: aside };
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}

async function stage(file: string, work: string, env: Env): Promise<SetBack> {
  const refusal = (...lines: string[]): UsageError => new UsageError([...lines, 'Nothing was changed.'].join('\n'));
  await unpack(file, work).catch((error: NodeJS.ErrnoException) => {
    const fault = error.syscall ? 'could not be unpacked' : 'is damaged, or is no backup';
    throw refusal(`${file} ${fault}: ${error.message}.`);
  });
  if (!hasStore(partsOf(work).store)) throw refusal(`${file} is no backup of a data folder: it holds no store.`);
  const damage = await folderDamage(work, env, ALL_FILES);
  if (damage.length > 0) throw refusal(`${file} cannot be restored.`, ...listed(damage));

  const folder = await openFolder({ dataDir: work, env }, async () => []);
  return setBack(folder).finally(folder.close);
}

async function askToMakeWay(dataDir: string, work: string): Promise<void> {
  const owner = await connectOwner<Keeping>(dataDir);
  try {
    await owner?.makeWay(work);
  } catch (error) {
    if (!(error instanceof OwnerGoneError)) throw error;
  } finally {
    owner?.close();
  }
}

/** The data folder may be a mount point, so its parts move one by one. The mark refuses a folder left half way. */
async function swap(dataDir: string, work: string): Promise<string | undefined> {
  const { swapMark } = partsOf(dataDir);
  const partsIn = (folder: string): string[] => LASTING_NAMES.filter((name) => existsSync(join(folder, name)));
  async function move(from: string, to: string): Promise<void> {
    for (const name of partsIn(from)) await rename(join(from, name), join(to, name));
    await sync(to);
  }

  await writeFile(swapMark, '');
  await sync(dataDir);
  const aside = partsIn(dataDir).length > 0 ? await makeAsideFolder(dataDir, 'restore') : undefined;
  if (aside) await move(dataDir, aside);
  await move(work, dataDir);
  await rm(swapMark);
  await sync(dataDir);
  return aside;
}
