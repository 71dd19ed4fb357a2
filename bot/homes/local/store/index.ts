import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { messageOf, UsageError } from '../../../errors.ts';
import { isRecord } from '../../../is-record.ts';
import type { TableNames } from '../../../store/state/tables.ts';
import { DamagedFolderError, FolderInUseError, prepareDataFolder } from '../data-folder.ts';
import { hasOwner } from '../owner-socket.ts';
import { storeDamage } from './damage.ts';
import { RecoveringStore } from './recovering.ts';
import { whileLocked, withStandIn } from './stand-in.ts';
import { clientOf, openTables, TABLES } from './tables.ts';

export { FolderInUseError };

export interface LocalStore {
  client: DynamoDBClient;
  tables: TableNames;
  /** Drops overwritten and deleted values from the disk, where LevelDB would keep them for a while. */
  compact(): Promise<void>;
  /** Why no write would be taken now, if so. After a failed write, none is until the store is sound again. */
  fault(): Promise<string | undefined>;
  /** Runs `task` while the store's files stand still. Requests wait. */
  whileClosed<T>(task: () => Promise<T>): Promise<T>;
  /** Lets requests in flight finish, then frees the folder. */
  close(): Promise<void>;
}

/** LevelDB's lock belongs to the process, and a second, failed open from the same process would release it. */
const heldFolders = new Set<string>();

/**
 * Opens the DynamoDB tables of one machine. While they are open, this process owns the data folder. It is refused,
 * untouched, if `findDamage` finds any.
 */
export async function openLocalStore(
  dataDir: string,
  findDamage = (folder: string): Promise<string[]> => storeDamage(join(folder, 'store')),
): Promise<LocalStore> {
  const folder = await prepareDataFolder(dataDir);
  const path = join(folder, 'store');
  if (heldFolders.has(folder)) throw new FolderInUseError(dataDir);
  heldFolders.add(folder);
  let store: RecoveringStore;
  try {
    // An owner that is reopening its store holds no lock for that moment, but it answers.
    if (await hasOwner(dataDir)) throw new FolderInUseError(dataDir);
    // The files of a store in use change as they are read, so only what is found under its lock counts.
    const isSuspect = (await findDamage(folder).catch(() => [''])).length > 0;
    const damage = isSuspect ? await whileLocked(path, () => findDamage(folder)) : [];
    if (damage.length > 0) throw new DamagedFolderError(dataDir, damage);
    store = new RecoveringStore(path, await openTables(path), () => openTables(path));
  } catch (error) {
    heldFolders.delete(folder);
    throw explainOpenFailure(dataDir, error);
  }

  let closed: Promise<void> | undefined;
  return {
    client: clientOf(store),
    tables: TABLES,
    compact: () => store.compact(),
    fault: () => store.fault(),
    whileClosed: (task) => store.whileClosed(task),
    close() {
      closed ??= store.close().finally(() => heldFolders.delete(folder));
      return closed;
    },
  };
}

/** Reads a store that nobody has open. Opening one rewrites its files, so this opens a stand-in. */
export function readStore<T>(
  path: string,
  read: (store: Pick<LocalStore, 'client' | 'tables'>) => Promise<T>,
): Promise<T> {
  return withStandIn(path, async (standIn) => {
    const dynalite = await openTables(standIn);
    return read({ client: clientOf(dynalite), tables: TABLES }).finally(dynalite.close);
  });
}

/** Keeps every process from opening the folder's store, without opening it. */
export async function whileUnowned<T>(dataDir: string, task: () => Promise<T>): Promise<T> {
  const folder = await realpath(dataDir);
  if (heldFolders.has(folder) || (await hasOwner(dataDir))) throw new FolderInUseError(dataDir);
  return whileLocked(join(folder, 'store'), task).catch((error: unknown) => {
    throw isLocked(error) ? new FolderInUseError(dataDir) : error;
  });
}

function explainOpenFailure(dataDir: string, error: unknown): Error {
  if (error instanceof UsageError) return error;
  if (isLocked(error)) return new FolderInUseError(dataDir);
  const cause = (isRecord(error) && error.cause) || error;
  const fix = 'Check that the disk has room and can be written to. If it does, run `skillhand restore FILE`.';
  return new UsageError(`Cannot open the store in ${dataDir}: ${messageOf(cause)}. ${fix}`, { cause });
}

function isLocked(error: unknown): boolean {
  return isRecord(error) && isRecord(error.cause) && error.cause.code === 'LEVEL_LOCKED';
}
