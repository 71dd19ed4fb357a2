import { randomUUID } from 'node:crypto';
import type { ReadStream } from 'node:fs';
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rm, unlink } from 'node:fs/promises';
import type { ServerResponse } from 'node:http';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { LRUCache } from 'lru-cache';
import type { FileStore } from '../../store/files/file-store.ts';
import { prepareDataFolder, scratchFolder } from './data-folder.ts';
import { makeFolderDurably, writeDurably } from './durable-file.ts';
import { urlSigner } from './file-urls.ts';
import { Inventory } from './folder/inventory.ts';
import { HttpError, limitedBody, serveLoopback } from './loopback-server.ts';

const MAX_UPLOAD_BYTES = 500 * 1024 * 1024;

interface FolderFilesOptions {
  maxUploadBytes?: number;
  inventory?: Inventory;
}

/** The files of one machine, in a data folder that this process owns. */
export async function openFolderFiles(
  dataDir: string,
  { maxUploadBytes = MAX_UPLOAD_BYTES, inventory = new Inventory(dataDir) }: FolderFilesOptions = {},
): Promise<FileStore & { close(): Promise<void> }> {
  const folder = await prepareDataFolder(dataDir);
  const unfinished = scratchFolder(folder);
  await rm(unfinished, { recursive: true, force: true });
  await mkdir(unfinished);

  const pathOf = (key: string): string => join(folder, 'files', checkedKey(key));
  const durable = new LRUCache<string, true>({ max: 2_000 });
  /** A folder whose name is known to be on disk needs no further sync. */
  async function makeFolder(path: string): Promise<void> {
    if (path === folder || (durable.has(path) && existsSync(path))) return;
    await makeFolder(dirname(path));
    await makeFolderDurably(dirname(path), path);
    durable.set(path, true);
  }

  async function write(key: string, content: Uint8Array | AsyncIterable<Uint8Array>): Promise<void> {
    await makeFolder(dirname(pathOf(key)));
    await inventory.write(key, () => writeDurably(pathOf(key), join(unfinished, randomUUID()), content));
  }

  async function* list(prefix: string): AsyncIterable<string> {
    if (!prefix.endsWith('/')) throw new Error(`The prefix ${JSON.stringify(prefix)} must end in a slash.`);
    const entries = await readdir(pathOf(prefix.slice(0, -1)), { withFileTypes: true }).catch(ignoreAbsent);
    for (const entry of entries ?? []) {
      if (entry.isDirectory()) yield* list(`${prefix}${entry.name}/`);
      else yield prefix + entry.name;
    }
  }

  const signer = urlSigner();
  const server = await serveLoopback(async (request, response) => {
    const key = signer.verify(request.method ?? '', request.url ?? '');
    if (request.method === 'GET') return sendFile(pathOf(key), response);
    await write(key, limitedBody(request, maxUploadBytes));
    response.end();
  });

  return {
    put: write,
    get: async (key) => readFile(pathOf(key)).catch(ignoreAbsent),
    delete: async (key) => inventory.delete(checkedKey(key), () => unlink(pathOf(key)).catch(ignoreAbsent)),
    read: async (key) => (await openFile(pathOf(key)))?.content,
    list,
    signedUrl: async (method, key, lifetimeMs) =>
      `http://${server.host}${signer.sign(method, checkedKey(key), lifetimeMs)}`,
    close: server.close,
  };
}

function checkedKey(key: string): string {
  const isPlain = (name: string): boolean => !['', '.', '..'].includes(name) && !/[\\\0]/.test(name);
  if (key.split('/').every(isPlain)) return key;
  throw new Error(`The file key ${JSON.stringify(key)} must be a plain relative path, such as runs/1/chart.png.`);
}

async function openFile(path: string): Promise<{ size: number; content: ReadStream } | undefined> {
  const file = await open(path).catch(ignoreAbsent);
  const stats = await file?.stat();
  if (file && stats?.isFile()) return { size: stats.size, content: file.createReadStream() };
  await file?.close();
  return undefined;
}

async function sendFile(path: string, response: ServerResponse): Promise<void> {
  const file = await openFile(path);
  if (!file) throw new HttpError(404, 'There is no such file.');
  response.writeHead(200, {
    'Content-Length': file.size,
    'Content-Type': 'application/octet-stream',
    'X-Content-Type-Options': 'nosniff',
  });
  await pipeline(file.content, response);
}

/** To a store of keys, a folder is no file, and nothing lies below a file. */
function ignoreAbsent(error: NodeJS.ErrnoException): undefined {
  if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(error.code ?? '')) return undefined;
  throw error;
}
