/**
 * The secret behind the hash chain. Kept in the data folder, it shows accidents and casual edits. Kept elsewhere,
 * in SKILLHAND_JOURNAL_KEY, it also shows edits by someone who can write to that folder.
 */
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { keyedHash } from '../../../store/journal/chain.ts';
import { writeDurably } from '../durable-file.ts';
import type { Env } from '../settings.ts';
import { partsOf } from './layout.ts';

export function storedKey(folder: string, env: Env): string | undefined {
  return env.SKILLHAND_JOURNAL_KEY || textOf(partsOf(folder).key) || undefined;
}

/** Whether the folder was last opened with this key. */
export function isMarkedKey(folder: string, key: string): boolean {
  return textOf(partsOf(folder).keyMark) === markOf(key);
}

/** Makes a key if there is none, and marks the folder with it. Call it as the owner, once the folder is found whole. */
export async function settleKey(folder: string, env: Env): Promise<string> {
  const parts = partsOf(folder);
  const write = (path: string, text: string): Promise<void> => writeDurably(path, `${path}.draft`, Buffer.from(text));
  const stored = storedKey(folder, env);
  const key = stored ?? randomBytes(32).toString('hex');
  if (!stored) await write(parts.key, key);
  if (!isMarkedKey(folder, key)) await write(parts.keyMark, markOf(key));
  return key;
}

function markOf(key: string): string {
  return keyedHash(key, 'key mark');
}

function textOf(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}
