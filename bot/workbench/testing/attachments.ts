import { createHash, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { FileRef } from '../../skill-api/protocol.ts';

/** The bytes behind each file that a test attached or got back, so that either can be passed to a later call. */
export const contents = new WeakMap<object, Buffer>();

/** A file to put anywhere in the input of `runSkill`. */
export function attach(name: string, content: Uint8Array | string): FileRef {
  const bytes = Buffer.from(content);
  const file = { id: randomUUID(), name, size: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') };
  contents.set(file, bytes);
  return file;
}

export function attachFile(path: string | URL): FileRef {
  return attach(basename(path instanceof URL ? decodeURIComponent(path.pathname) : path), readFileSync(path));
}
