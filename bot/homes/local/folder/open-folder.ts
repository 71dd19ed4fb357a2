import { constants, existsSync, statSync } from 'node:fs';
import { access, readdir, realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../../errors.ts';
import { makeFolderDurably, PROBE_PREFIX, proveRoom, sync } from '../durable-file.ts';
import type { Settings } from '../settings.ts';
import { type LocalStore, openLocalStore } from '../store/index.ts';
import { folderDamage, NEWEST_FILES } from './damage.ts';
import { type Claim, claimOf, keysUnder, writeList } from './file-list.ts';
import { Inventory } from './inventory.ts';
import { settleKey } from './journal-key.ts';
import { partsOf, workerOf } from './layout.ts';

/** A data folder that was found whole, and that this process owns. */
export interface OpenFolder {
  path: string;
  store: LocalStore;
  inventory: Inventory;
  key: string;
  /** Why something could not be stored now, if so. */
  fault(): Promise<string | undefined>;
  /** Leaves nothing on disk of what has been overwritten or deleted. */
  compact(): Promise<void>;
  /** Call it once no skill is running. */
  close(): Promise<void>;
}

const PROBE_BYTES = 64 * 1024;
/** Every command lists the skills' storage as it ends, so the list is kept short. */
const STORAGE_LISTED = { files: 2_000, bytes: 64 * 1024 * 1024 };

/** Throws `FolderInUseError` if another process owns the folder, and `DamagedFolderError` if it is not whole. */
export async function openFolder(
  { dataDir, env }: Pick<Settings, 'dataDir' | 'env'>,
  findDamage = (folder: string): Promise<string[]> => folderDamage(folder, env, NEWEST_FILES),
): Promise<OpenFolder> {
  const store = await openLocalStore(dataDir, findDamage);
  try {
    const path = await realpath(dataDir);
    const parts = partsOf(path);
    const inventory = new Inventory(path);
    await clearLeftovers(path);
    // Skills write to their storage themselves, so its list holds only while no process owns the folder.
    await rm(parts.storageList, { force: true });
    for (const part of [parts.files, parts.storage]) if (!existsSync(part)) await makeFolderDurably(path, part);
    const key = await settleKey(path, env);
    await inventory.adopt(key);
    await sync(path);
    return {
      path,
      store,
      inventory,
      key,
      fault: async () => (await store.fault()) ?? diskFault(path),
      async compact() {
        await store.compact();
        inventory.compact();
        await sync(path);
        await clearLeftovers(path);
      },
      async close() {
        // Without its list, the storage is only not checked.
        await listStorage(path).catch(() => {});
        await store.close();
      },
    };
  } catch (cause) {
    await store.close();
    const fix = 'Check that the disk has room and can be written to.';
    throw new UsageError(`Cannot keep data in ${dataDir}: ${messageOf(cause)}. ${fix}`, { cause });
  }
}

async function diskFault(folder: string): Promise<string | undefined> {
  const { store, files, storage } = partsOf(folder);
  const inner = ['runs', 'anchors'].map((name) => join(files, name)).filter(existsSync);
  const checks = [join(store, 'CURRENT'), files, storage, ...inner].map((path) => access(path, constants.W_OK));
  return Promise.all([...checks, proveRoom(folder, PROBE_BYTES)]).then(() => undefined, messageOf);
}

async function listStorage(folder: string): Promise<void> {
  const { storage, storageList } = partsOf(folder);
  const claims: Claim[] = [];
  let bytesLeft = STORAGE_LISTED.bytes;
  for (const key of keysUnder(storage)) {
    if (claims.length === STORAGE_LISTED.files) break;
    const { size } = statSync(join(storage, key));
    if (size > bytesLeft) continue;
    bytesLeft -= size;
    claims.push(await claimOf(storage, key));
  }
  if (claims.length > 0) writeList(storageList, claims);
}

/** Removes what a killed backup or restore left, which would take room and outlast an erasure. */
async function clearLeftovers(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const pid = workerOf(name);
    const isLeftOver = pid ? !isRunning(pid) : name.startsWith(PROBE_PREFIX);
    if (isLeftOver) await rm(join(folder, name), { recursive: true, force: true });
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
