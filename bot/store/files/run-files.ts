import { createHash, randomUUID } from 'node:crypto';
import { isRecord } from '../../is-record.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import type { Chunks, FileStore } from './file-store.ts';

/** The largest file that a request may bring. */
export const MAX_ATTACHMENT_BYTES = 200 * 1024 * 1024;

const FILE_ID = /^(?<run>\w+)\.(?<name>[\w-]+)$/;

export function sha256(bytes: Uint8Array | string): string {
  return createHash('sha256').update(bytes).digest('hex');
}

/** All that a run stores outside its journal lies under this prefix, so that retention can remove it whole. */
export function runFolder(run: string): string {
  return `runs/${run}/`;
}

/** A file's id starts with the run that stored it. */
export function fileId(run: string, unique: string): string {
  return `${run}.${unique}`;
}

export function fileKey(id: string): string {
  const parts = FILE_ID.exec(id)?.groups;
  if (!parts?.run) throw new Error(`"${id}" is not the id of a file.`);
  return `${runFolder(parts.run)}files/${parts.name}`;
}

export function isFileRef(value: unknown): value is FileRef {
  if (!isRecord(value)) return false;
  const { id, name, size, sha256: hash } = value;
  return (
    [id, name, hash].every((field) => typeof field === 'string') && typeof size === 'number' && FILE_ID.test(`${id}`)
  );
}

/** Every file in a JSON value, once each. */
export function filesIn(value: unknown): FileRef[] {
  const found = new Map<string, FileRef>();
  const visit = (node: unknown): void => {
    if (isFileRef(node)) found.set(node.id, node);
    else if (typeof node === 'object' && node !== null) Object.values(node).forEach(visit);
  };
  visit(value);
  return [...found.values()];
}

/** A copy of a JSON value with each file replaced. */
export function mapFiles(value: unknown, change: (file: FileRef) => unknown): unknown {
  if (isFileRef(value)) return change(value);
  if (Array.isArray(value)) return value.map((item) => mapFiles(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapFiles(item, change)]));
}

/** Storing again under one `source`, such as the file's id in Slack, takes no more room. */
export async function storeFile(
  files: Pick<FileStore, 'put'>,
  run: string,
  name: string,
  content: Uint8Array | Chunks,
  source: string = randomUUID(),
): Promise<FileRef> {
  const id = fileId(run, sha256(source).slice(0, 16));
  const hash = createHash('sha256');
  let size = 0;
  async function* measured(): Chunks {
    for await (const chunk of content instanceof Uint8Array ? [content] : content) {
      hash.update(chunk);
      size += chunk.length;
      yield chunk;
    }
  }
  await files.put(fileKey(id), measured());
  return { id, name, size, sha256: hash.digest('hex') };
}

/** A stored file is no longer what was journalled. */
export class ChangedFileError extends Error {
  override readonly name = 'ChangedFileError';
}

/** Undefined when the file is gone. One that has changed fails before its last chunk, so nobody takes it for whole. */
export async function readStored(files: FileStore, file: FileRef): Promise<Chunks | undefined> {
  const chunks = await files.read(fileKey(file.id));
  return chunks && verified(chunks, file);
}

async function* verified(chunks: Chunks, file: FileRef): Chunks {
  const hash = createHash('sha256');
  let size = 0;
  let held: Uint8Array | undefined;
  for await (const chunk of chunks) {
    hash.update(chunk);
    size += chunk.length;
    if (size > file.size) break;
    if (held) yield held;
    held = chunk;
  }
  if (size !== file.size || hash.digest('hex') !== file.sha256) {
    throw new ChangedFileError(`${file.name} has changed in the file store since it was stored.`);
  }
  if (held) yield held;
}
