/**
 * Files among the arguments of a call to the owner. Each `Blob` follows the serialized call in the request's body,
 * and the owner keeps that body on disk, so that neither process holds a file in memory.
 */
import { randomUUID } from 'node:crypto';
import { openAsBlob } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isRecord } from '../../is-record.ts';

/** Stands for a blob: where it lies among the bytes that follow the call. */
interface Span {
  $blob: [start: number, end: number];
}

export function detachBlobs(args: unknown[]): { args: unknown; blobs: Blob[] } {
  const blobs: Blob[] = [];
  let end = 0;
  const spans = replacing(args, (value): Span | undefined => {
    if (!(value instanceof Blob)) return undefined;
    blobs.push(value);
    end += value.size;
    return { $blob: [end - value.size, end] };
  });
  return { args: spans, blobs };
}

export function attachBlobs(args: unknown[], bytes: Blob): unknown[] {
  const blobOf = (value: unknown): Blob | undefined =>
    isRecord(value) && Array.isArray(value.$blob) ? bytes.slice(...value.$blob) : undefined;
  return args.map((arg) => replacing(arg, blobOf));
}

/** The blob lasts until `use` is done. */
export async function spooled<Result>(
  folder: string,
  body: AsyncIterable<Uint8Array>,
  use: (blob: Blob) => Promise<Result>,
): Promise<Result> {
  const path = join(folder, randomUUID());
  try {
    await writeFile(path, body);
    return await use(await openAsBlob(path));
  } finally {
    await rm(path, { force: true });
  }
}

export function replacing(value: unknown, replace: (value: unknown) => unknown): unknown {
  const replaced = replace(value);
  if (replaced !== undefined) return replaced;
  if (Array.isArray(value)) return value.map((item) => replacing(item, replace));
  if (!isRecord(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replacing(item, replace)]));
}
