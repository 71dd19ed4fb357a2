/**
 * A channel's store:
 *
 *   v1/documents/<identity>/<revision>-<change>.json   one version. The highest is searched, and is empty after a removal
 *   v1/kept/<run>/<revision>-<change>.json             what that run replaced. The version itself then only points here
 *   v1/vectors/<identity>/<revision>-<change>/...      of the highest version
 *   v1/stamp                                           differs after every change, so a warm search lists nothing
 */
import { createHash, randomUUID } from 'node:crypto';
import { type Call, type Storage, z } from 'skillhand/skill';

export const DOCUMENTS = 'v1/documents/';
const STAMP = 'v1/stamp';
const PARALLEL_READS = 20;

/** A search holds all of a channel's documents in memory. */
export const MAX_CHANNEL_MB = 20;

const documentSchema = z.object({
  version: z.literal(1),
  title: z.string(),
  /** Release 0.1.0 did not record it. */
  added_by: z.string().optional(),
  passages: z.array(z.object({ location: z.string(), text: z.string() })),
});
const versionSchema = z.union([documentSchema, z.object({ kept: z.string() })]);

export type StoredDocument = z.output<typeof documentSchema>;
export type Passage = StoredDocument['passages'][number];
export type Entry = Awaited<ReturnType<Storage['list']>>[number];

export const documentKey = z.string().regex(/^v1\/documents\/[0-9a-f]{32}\/\d{6}-[0-9a-f]{32}\.json$/);

/** The stores that a call may read. The channel's own comes first, and is not named. */
export function storesOf({ storage, sharedKnowledge }: Call): { storage: Storage; channel?: string }[] {
  return [{ storage }, ...Array.from(sharedKnowledge, ([channel, storage]) => ({ storage, channel }))];
}

export async function currentEntries(storage: Storage): Promise<Entry[]> {
  // Listings are in order of key, so the last entry for a folder is its highest revision.
  const highest = new Map((await storage.list(DOCUMENTS)).map((entry) => [folderOf(entry.key), entry]));
  return [...highest.values()].filter(({ size }) => size > 0);
}

/** Leaves out any that was replaced or removed after it was listed. */
export async function loadDocuments(storage: Storage, entries: Entry[]): Promise<(StoredDocument & Entry)[]> {
  const loaded = await inBatches(entries, async (entry) => {
    const version = await loadVersion(storage, entry.key);
    return version && 'title' in version ? [{ ...version, ...entry }] : [];
  });
  return loaded.flat();
}

export async function loadVersion(storage: Storage, key: string): Promise<z.output<typeof versionSchema> | undefined> {
  const bytes = await storage.get(key);
  return bytes?.length ? versionSchema.parse(JSON.parse(bytes.toString())) : undefined;
}

export async function readStamp(storage: Storage): Promise<string | undefined> {
  return (await storage.get(STAMP))?.toString();
}

/** Must follow every change to what is searched. */
export function stamp(storage: Storage): Promise<void> {
  return storage.put(STAMP, randomUUID());
}

export async function inBatches<Item, Result>(items: Item[], read: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += PARALLEL_READS) {
    results.push(...(await Promise.all(items.slice(start, start + PARALLEL_READS).map(read))));
  }
  return results;
}

/** Titles that differ only in case or in Unicode's spelling are one title. */
export function foldedTitle(title: string): string {
  return title.normalize('NFC').toLowerCase();
}

export function folderOf(key: string): string {
  return key.slice(0, key.lastIndexOf('/') + 1);
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}
