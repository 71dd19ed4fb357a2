/**
 * A list of files, by which one that is gone or changed shows. Each line is JSON, and a key's last line counts:
 *
 *   [KEY, SIZE, CRC]   the file is there, with this content
 *   [KEY]              nothing is claimed of it any more
 *
 * A list may lag behind its folder, but it never leads: a claim is made after the file is on disk, and withdrawn, with a
 * sync, before the file is changed.
 */
import {
  appendFileSync,
  createReadStream,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';

export type Claim = [key: string, size: number, crc: number];

const SMALL_BYTES = 64 * 1024;

export async function claimOf(root: string, key: string): Promise<Claim> {
  const path = join(root, key);
  const { size } = statSync(path);
  if (size <= SMALL_BYTES) return [key, size, crc32(readFileSync(path))];
  let crc = 0;
  for await (const chunk of createReadStream(path)) crc = crc32(chunk, crc);
  return [key, size, crc];
}

/** A line starts with its line break, so that a torn one does not spoil the next. */
export function appendToList(list: string, line: Claim | [key: string]): void {
  appendFileSync(list, `\n${JSON.stringify(line)}`, { mode: 0o600, flush: line.length === 1 });
}

export function writeList(list: string, claims: Claim[]): void {
  const text = claims.map((claim) => `\n${JSON.stringify(claim)}`).join('');
  writeFileSync(`${list}.draft`, text, { mode: 0o600, flush: true });
  renameSync(`${list}.draft`, list);
}

/** The claims that stand in the list's last `maxBytes`, oldest first. */
export async function readList(list: string, maxBytes = Infinity): Promise<Claim[]> {
  if (!existsSync(list)) return [];
  const start = Math.max(statSync(list).size - maxBytes, 0);
  return claimsIn((await buffer(createReadStream(list, { start }))).toString());
}

/** Forgets the files that are gone, whose names and checksums must not outlast an erasure. */
export function compactList(list: string): void {
  writeList(list, claimsIn(readFileSync(list, 'utf8')));
}

/** The keys of the files below a folder. */
export function* keysUnder(root: string, prefix = ''): Iterable<string> {
  if (!existsSync(join(root, prefix))) return;
  for (const entry of readdirSync(join(root, prefix), { withFileTypes: true })) {
    if (entry.isDirectory()) yield* keysUnder(root, `${prefix}${entry.name}/`);
    else if (entry.isFile()) yield prefix + entry.name;
  }
}

function claimsIn(text: string): Claim[] {
  const claims = new Map<string, Claim>();
  for (const line of text.split('\n').map(parsed)) {
    if (!Array.isArray(line) || typeof line[0] !== 'string') continue;
    claims.delete(line[0]);
    if (line.length === 3) claims.set(line[0], line as Claim);
  }
  return [...claims.values()];
}

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
