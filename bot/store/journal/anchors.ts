/**
 * A chain cannot show that its own end, or all of it, is gone. So whenever a run comes to rest, its head is copied to
 * the file store, as `anchors/SHARD/RUN`. The shard is the id's last two digits, so that anchors can be listed in pages.
 */
import { z } from 'zod';
import { type Head, keyedHash } from './chain.ts';
import type { Journal } from './journal.ts';

const ANCHOR_VERSION = 1;
export const ANCHOR_SHARDS = 256;

const anchorSchema = z.object({
  v: z.literal(ANCHOR_VERSION),
  run: z.string(),
  length: z.int(),
  hash: z.string(),
  mac: z.string(),
});

export async function writeAnchor({ options: { files, key } }: Journal, head: Head): Promise<void> {
  const { run, length, hash } = head;
  const anchor = { v: ANCHOR_VERSION, run, length, hash, mac: macOf(key, head) };
  await files.put(anchorKey(run), Buffer.from(JSON.stringify(anchor)));
}

export async function readAnchor({ options }: Journal, run: string): Promise<Head | 'invalid' | undefined> {
  const bytes = await options.files.get(anchorKey(run));
  return bytes && parseAnchor(options.key, run, bytes);
}

export function parseAnchor(key: string, run: string, bytes: Buffer): Head | 'invalid' {
  try {
    const { v: _, mac, ...head } = anchorSchema.parse(JSON.parse(bytes.toString()));
    return head.run === run && mac === macOf(key, head) ? head : 'invalid';
  } catch {
    return 'invalid';
  }
}

export async function* anchoredRuns({ options }: Journal, shard: number): AsyncIterable<string> {
  const folder = `anchors/${shard.toString(16).padStart(2, '0')}/`;
  for await (const key of options.files.list(folder)) yield key.slice(folder.length);
}

export function anchorKey(run: string): string {
  return `anchors/${run.slice(-2)}/${run}`;
}

function macOf(key: string, { run, length, hash }: Head): string {
  return keyedHash(key, ['anchor', ANCHOR_VERSION, run, length, hash]);
}
