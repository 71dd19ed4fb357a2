/** How a command reaches the process that owns the data folder: one HTTP request per call, on a Unix socket there. */
import { once } from 'node:events';
import { chmod, mkdtemp, rm, symlink } from 'node:fs/promises';
import { createServer, type IncomingMessage, request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { deserialize, serialize } from 'node:v8';
import { messageOf, UsageError } from '../../errors.ts';
import { Line } from '../../language/line.ts';
import { FolderInUseError, prepareDataFolder, scratchFolder } from './data-folder.ts';
import { attachBlobs, detachBlobs, replacing, spooled } from './owner-blobs.ts';

/** Async functions, whose arguments and results can be structured-cloned. Files go in as blobs, and come out as chunks. */
export type OwnerApi<Api> = { [Name in keyof Api]: (...args: never[]) => Promise<unknown> };

/** The owner went away before it answered, so the call may or may not have been carried out. */
export class OwnerGoneError extends Error {
  override readonly name = 'OwnerGoneError';
}

type Answer = { value: unknown } | { error: string; isUsage: boolean; stack?: string };

const SOCKET_NAME = 'owner.sock';
const PROTOCOL_PATH = '/v2';
/** On a request with blobs: how much of the body is the call. */
const CALL_BYTES = 'call-bytes';
const CHUNKS = 'application/octet-stream';
/** Linux allows 107 bytes and macOS 103. Node silently cuts a longer path. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Call it only while holding the folder's store, whose lock settles who the owner is. */
export async function serveOwner<Api extends OwnerApi<Api>>(
  dataDir: string,
  api: Api,
): Promise<{ close(): Promise<void> }> {
  const socketPath = join(await prepareDataFolder(dataDir), SOCKET_NAME);
  if (await hasOwner(dataDir)) throw new FolderInUseError(dataDir);
  await rm(socketPath, { force: true });

  const server = createServer((incoming, response) => {
    carryOut(api, dataDir, incoming)
      .then((value) =>
        isChunks(value)
          ? pipeline(value, response.setHeader('content-type', CHUNKS), { end: false }).then(() => undefined)
          : serialize({ value: replacing(value, inEnglish) } satisfies Answer),
      )
      .catch((error: unknown) => {
        incoming.resume();
        if (response.getHeader('content-type') !== CHUNKS) return toFailure(error);
        response.destroy();
        return undefined;
      })
      .then((answer) => response.end(answer));
  });
  await withShortPath(dataDir, (path) => once(server.listen(path), 'listening'));
  await chmod(socketPath, 0o600);

  return {
    async close() {
      if (!server.listening) return;
      await rm(socketPath, { force: true });
      await new Promise((done) => server.close(done).closeAllConnections());
    },
  };
}

/** Undefined if no process owns the folder. `close` abandons the calls in progress. */
export async function connectOwner<Api extends OwnerApi<Api>>(
  dataDir: string,
): Promise<(Api & { close(): void }) | undefined> {
  if (!(await hasOwner(dataDir))) return undefined;
  const closing = new AbortController();
  const close = (): void => closing.abort();
  const method =
    (name: string) =>
    (...args: unknown[]) =>
      callOwner(dataDir, name, args, closing.signal);
  return new Proxy({ close } as Api & { close(): void }, {
    get(_, name) {
      if (name === 'close') return close;
      // With a `then`, it would be taken for a promise.
      return typeof name === 'string' && name !== 'then' ? method(name) : undefined;
    },
  });
}

async function carryOut(api: object, dataDir: string, incoming: IncomingMessage): Promise<unknown> {
  const apply = ({ name, args }: { name: string; args: unknown[] }): Promise<unknown> => {
    if (Object.hasOwn(api, name)) return Reflect.get(api, name).apply(api, args);
    throw new UsageError('The running Skillhand is another version and lacks this command. Restart it.');
  };
  if (incoming.url !== PROTOCOL_PATH) return apply({ name: '', args: [] });
  const callBytes = Number(incoming.headers[CALL_BYTES]);
  if (!callBytes) return apply(deserialize(await buffer(incoming)));
  return spooled(scratchFolder(dataDir), incoming.iterator({ destroyOnReturn: false }), async (body) => {
    const { name, args } = deserialize(await buffer(body.slice(0, callBytes).stream()));
    return apply({ name, args: attachBlobs(args, body.slice(callBytes)) });
  });
}

/** A clone of a line would lose its class, and with that its wording. */
function inEnglish(value: unknown): string | undefined {
  return value instanceof Line ? String(value) : undefined;
}

function isChunks(value: unknown): value is AsyncIterable<Uint8Array> {
  return Symbol.asyncIterator in Object(value);
}

function toFailure(error: unknown): Buffer {
  const stack = error instanceof Error ? error.stack : undefined;
  return serialize({ error: messageOf(error), isUsage: error instanceof UsageError, stack } satisfies Answer);
}

async function callOwner(dataDir: string, name: string, given: unknown[], signal: AbortSignal): Promise<unknown> {
  const gone = (cause: unknown): never => {
    // A file that changed while it was being sent is no fault of the owner's.
    if (cause instanceof DOMException && cause.name === 'NotReadableError') {
      throw new UsageError('A file changed while it was being read. Run the command again.', { cause });
    }
    throw new OwnerGoneError(`The Skillhand process that owns ${dataDir} stopped before it answered.`, { cause });
  };
  const { args, blobs } = detachBlobs(given);
  const response = await exchange(dataDir, serialize({ name, args }), blobs, signal).catch(gone);
  if (response.headers['content-type'] === CHUNKS) return response;
  const answer: Answer = deserialize(await buffer(response).catch(gone));
  if ('value' in answer) return answer.value;
  throw answer.isUsage ? new UsageError(answer.error) : Object.assign(new Error(answer.error), { stack: answer.stack });
}

/** The socket closes with the response. */
async function exchange(dataDir: string, call: Buffer, blobs: Blob[], signal: AbortSignal): Promise<IncomingMessage> {
  const socket = await dial(dataDir);
  if (!socket?.writable) throw new Error('nobody listens');
  const headers = blobs.length > 0 ? { [CALL_BYTES]: call.length } : {};
  async function* body(): AsyncIterable<Uint8Array> {
    yield call;
    for (const blob of blobs) yield* blob.stream();
  }
  return new Promise((done, fail) => {
    const options = { method: 'POST', path: PROTOCOL_PATH, headers, createConnection: () => socket, signal };
    pipeline(body(), request(options, done).on('error', fail)).catch(fail);
  });
}

/** Undefined if nobody listens. */
async function dial(dataDir: string): Promise<Socket | undefined> {
  const connected = (path: string): Promise<Socket> =>
    new Promise((done, fail) => {
      const socket: Socket = connect(path, () => done(socket)).on('error', fail);
    });
  return withShortPath(dataDir, connected).catch((cause: NodeJS.ErrnoException) => {
    if (['ENOENT', 'ENOTDIR', 'ECONNREFUSED', 'ECONNRESET'].includes(cause.code ?? '')) return undefined;
    const fix = 'Run the command as the user who owns that folder.';
    throw new UsageError(`Cannot reach the Skillhand in ${dataDir}: ${cause.message}. ${fix}`, { cause });
  });
}

export async function hasOwner(dataDir: string): Promise<boolean> {
  const socket = await dial(dataDir);
  socket?.destroy();
  return socket !== undefined;
}

/** A socket in a deep folder is reached through a link, which is needed only while binding or connecting. */
async function withShortPath<T>(dataDir: string, use: (socketPath: string) => Promise<T>): Promise<T> {
  const direct = resolve(dataDir, SOCKET_NAME);
  if (Buffer.byteLength(direct) <= MAX_SOCKET_PATH_BYTES) return use(direct);
  // TMPDIR may itself be too long.
  const holder = await mkdtemp('/tmp/skillhand-');
  try {
    await symlink(resolve(dataDir), join(holder, 'data'));
    return await use(join(holder, 'data', SOCKET_NAME));
  } finally {
    await rm(holder, { recursive: true });
  }
}
