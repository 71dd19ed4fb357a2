import { createHash } from 'node:crypto';
import { openAsBlob } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { messageOf } from '../errors.ts';
import { isRecord } from '../is-record.ts';
import type { Call } from './define-skill.ts';
import type { FileRef, UploadSlot } from './protocol.ts';

/** Copies a value without its files' URLs, which go into `urls` by file id. */
export function detachUrls<T>(value: T, urls: Map<string, string>): T {
  if (value === undefined) return value;
  const json = JSON.stringify(value, (_key, item: unknown) => {
    if (!isRecord(item) || typeof item.sha256 !== 'string') return item;
    const { url, ...file } = item;
    if (typeof url !== 'string' || typeof file.id !== 'string') return item;
    urls.set(file.id, url);
    return file;
  });
  return JSON.parse(json);
}

/** In the message of every error that comes of a skill not reaching its files. */
export const FILE_STORE_FAULT = /: the file store (answered|could not be reached)/;

/** `fetch` says only that it failed. The reason, such as a name that does not resolve, is in the cause. */
async function askStore(doing: string, url: string, request: RequestInit): Promise<Response> {
  const response = await fetch(url, request).catch((error: Error) => {
    request.signal?.throwIfAborted();
    throw new Error(`Could not ${doing}: the file store could not be reached (${messageOf(error.cause ?? error)}).`);
  });
  if (!response.ok) throw new Error(`Could not ${doing}: the file store answered ${response.status}.`);
  return response;
}

interface Transfers {
  urls: Map<string, string>;
  uploads: UploadSlot[];
  signal: AbortSignal;
  /** Makes an empty folder that is removed when the call ends. */
  newFolder(): Promise<string>;
}

export function fileAccess({ urls, uploads, signal, newFolder }: Transfers): Pick<Call, 'read' | 'download' | 'write'> {
  const freeSlots = [...uploads];

  async function* verifiedChunks(file: FileRef): AsyncGenerator<Uint8Array> {
    const url = urls.get(file.id);
    if (!url) throw new Error(`${file.name} is not among this call's input files.`);
    const response = await askStore(`fetch ${file.name}`, url, { signal });
    const hash = createHash('sha256');
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      yield chunk;
    }
    if (hash.digest('hex') !== file.sha256) throw new Error(`${file.name} does not match its recorded hash.`);
  }

  return {
    async read(file) {
      // `buffer` of node:stream/consumers would copy the bytes twice more.
      const chunks: Uint8Array[] = [];
      for await (const chunk of verifiedChunks(file)) chunks.push(chunk);
      const bytes = Buffer.concat(chunks);
      // A small one lies in a pool that others share, and a library may be given its `.buffer`.
      return bytes.length < Buffer.poolSize ? Buffer.from(new Uint8Array(bytes).buffer) : bytes;
    },

    async download(file) {
      const path = join(await newFolder(), safeName(file.name));
      await writeFile(path, verifiedChunks(file));
      return path;
    },

    async write(name, content) {
      const slot = freeSlots.shift();
      if (!slot) throw new Error(`One call may write ${uploads.length} files. Raise max_files, or return an archive.`);
      const inMemory = typeof content === 'string' || content instanceof Uint8Array;
      // A blob has a known length, which S3 demands, and streams from disk.
      const body = inMemory ? new Blob([content]) : await openAsBlob(content.path);
      const hash = createHash('sha256');
      for await (const chunk of body.stream()) hash.update(chunk);
      // To be able to follow a redirect, `fetch` would keep all that it has sent.
      const response = await askStore(`store ${name}`, slot.url, { method: 'PUT', body, signal, redirect: 'error' });
      await response.body?.cancel();
      return { id: slot.id, name, size: body.size, sha256: hash.digest('hex') };
    },
  };
}

/** People choose file names, so only a plain extension, which libraries go by, reaches the disk. */
function safeName(name: string): string {
  const extension = extname(name);
  return /^\.\w{1,16}$/.test(extension) ? `file${extension}` : 'file';
}
