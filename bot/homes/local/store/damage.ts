/**
 * LevelDB opens a damaged store without a word, drops what it cannot read, and deletes the files that it no longer
 * knows of. So the store is read here first, and nothing is written.
 */
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dataFiles, fileName, logNumbers } from './leveldb/file-names.ts';
import { readLog } from './leveldb/log.ts';
import { foldManifest, type Manifest } from './leveldb/manifest.ts';
import { isTableWhole } from './leveldb/table.ts';
import { markPath, readLogMark } from './log-mark.ts';

/** False where there is no store yet, or its creation was cut off. */
export function hasStore(store: string): boolean {
  return existsSync(store) && dataFiles(store).some((name) => name !== 'MANIFEST-000001');
}

/** What is wrong with the store's files, a sentence for each. */
export async function storeDamage(store: string): Promise<string[]> {
  if (!hasStore(store)) return existsSync(markPath(store)) ? ['store/ is missing or empty.'] : [];
  const manifest = await readManifest(store);
  if (typeof manifest === 'string') return [manifest];
  return [...(await logDamage(store, manifest)), ...(await damagedTables(store, manifest)).map(({ fault }) => fault)];
}

/** The manifest, or what is wrong with it. */
export async function readManifest(store: string): Promise<Manifest | string> {
  const current = await read(store, 'CURRENT');
  if (!current) return 'store/CURRENT is missing.';
  const name = /^(MANIFEST-\d+)\n$/.exec(current.toString())?.[1];
  if (!name) return 'store/CURRENT names no manifest.';
  const bytes = await read(store, name);
  if (!bytes) return `store/${name} is missing.`;
  // An edit that is lost from the end shows in the files: those that it replaced are gone.
  const { records, ending } = readLog(bytes);
  return (ending !== 'broken' && foldManifest(records)) || `store/${name} is cut short or changed.`;
}

export async function damagedTables(store: string, { tables }: Manifest): Promise<{ name: string; fault: string }[]> {
  const damaged = [];
  for (const { number, size } of tables.values()) {
    const name = fileName(number, 'ldb');
    const table = await read(store, name);
    if (table?.length === size && isTableWhole(table)) continue;
    damaged.push({ name, fault: `store/${name} is ${table ? 'cut short or changed' : 'missing'}.` });
  }
  return damaged;
}

async function logDamage(store: string, { firstLog }: Manifest): Promise<string[]> {
  const mark = readLogMark(store);
  const numbers = new Set([firstLog, ...logNumbers(store), mark?.log ?? 0].sort((a, b) => a - b));
  let nextWrite: bigint | undefined;
  for (const number of [...numbers].filter((it) => it > 0 && it >= firstLog)) {
    const name = fileName(number, 'log');
    const bytes = await read(store, name);
    if (!bytes) return [`store/${name} is missing, or the manifest that names it is cut short or changed.`];
    const { records, wholeBytes, ending } = readLog(bytes);
    const isShort = number === mark?.log && wholeBytes < mark.bytes;
    if (isShort || ending === 'broken') return [`store/${name} is cut short or changed, from byte ${wholeBytes}.`];
    // A record begins with the number of its first write, and how many it holds.
    for (const record of records) {
      const first = record.readBigUInt64LE(0);
      if (first !== (nextWrite ?? first)) return [`Writes are missing from store/${name}, or from the log before it.`];
      nextWrite = first + BigInt(record.readUInt32LE(8));
    }
  }
  return [];
}

function read(store: string, name: string): Promise<Buffer | undefined> {
  return readFile(join(store, name)).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });
}
