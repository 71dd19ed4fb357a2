import { createHash, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { isRecord } from '../../is-record.ts';
import type { FileRef } from '../../skill-api/protocol.ts';

/** A file that a test attached or got back. It carries its bytes, unseen by JSON, so it can be passed to a later call. */
export type Attached = FileRef & { content: Buffer };

/** A file for a message, or to put anywhere in a skill's input. */
export function attach(name: string, content: Uint8Array | string): Attached {
  const bytes = Buffer.from(content);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  return withContent({ id: randomUUID(), name, size: bytes.length, sha256 }, bytes);
}

export function withContent<T extends object>(file: T, content: Buffer): T & { content: Buffer } {
  return Object.defineProperty(file, 'content', { value: content }) as T & { content: Buffer };
}

export function isAttached(value: unknown): value is Attached {
  return isRecord(value) && 'sha256' in value && Buffer.isBuffer(value.content);
}

export function attachFile(path: string | URL): Attached {
  return attach(basename(path instanceof URL ? decodeURIComponent(path.pathname) : path), readFileSync(path));
}
