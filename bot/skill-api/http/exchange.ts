import type { LookupAddress } from 'node:dns';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { LookupFunction } from 'node:net';
import { pipeline, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { SkillError } from '../define-skill.ts';

export interface HttpRequest {
  url: URL;
  method: string;
  /** With lower-case names. */
  headers: Record<string, string>;
  body?: string | Blob;
  /** Whether the server may change something. If so, no redirect is followed and a lost answer is a plain Error. */
  writes: boolean;
  /** Follows no redirect to another origin, whose address might carry a credential from the query. */
  staysOnOrigin?: boolean;
  signal: AbortSignal;
}

export interface HttpResponse {
  /** Where the answer came from, after any redirects. */
  url: URL;
  status: number;
  headers: IncomingMessage['headers'];
  /** Throws a SkillError when the body is too large or cut off: after a write, the caller must catch that. */
  read(maxBytes: number): Promise<Buffer>;
  /** The same, piece by piece. */
  chunks(maxBytes: number): AsyncIterable<Buffer>;
  discard(): void;
}

/** One request, sent to the given addresses alone, so that a second DNS answer cannot change where it goes. */
export function exchange(request: HttpRequest, addresses: LookupAddress[]): Promise<HttpResponse> {
  const { url, method, signal } = request;
  const secure = url.protocol === 'https:';
  const headers = { 'user-agent': 'Skillhand', 'accept-encoding': 'gzip', ...request.headers };
  const lookup: LookupFunction = (_host, { all }, answer) => {
    const [first] = addresses;
    setImmediate(() => answer(null, all || !first ? addresses : first.address, first?.family));
  };

  return new Promise((resolve, reject) => {
    let connected = false;
    // A pooled connection would skip the lookup, and blur whether the request left.
    const outgoing = (secure ? https : http).request(url, { method, headers, signal, lookup, agent: false });
    outgoing.on('socket', (socket) => socket.once(secure ? 'secureConnect' : 'connect', () => (connected = true)));
    outgoing.on('error', (error) => reject(failure(request, error, connected)));
    outgoing.on('response', (incoming) =>
      resolve({
        url,
        status: incoming.statusCode ?? 0,
        headers: incoming.headers,
        read: (maxBytes) => buffer(chunksOf(incoming, request, maxBytes)),
        chunks: (maxBytes) => chunksOf(incoming, request, maxBytes),
        discard: () => incoming.destroy(),
      }),
    );
    // A failure of either stream reaches the error listener above.
    if (request.body instanceof Blob) pipeline(Readable.from(request.body.stream()), outgoing, () => {});
    else outgoing.end(request.body);
  });
}

function failure({ url, writes, signal }: HttpRequest, cause: NodeJS.ErrnoException, connected: boolean): Error {
  if (writes && connected) return new Error(`${url.host} may have received the request, but gave no answer.`);
  if (signal.aborted) return new SkillError(504, `${url.host} did not answer in time.`);
  return new SkillError(502, `The connection to ${url.host} failed (${cause.code ?? cause.name}).`);
}

async function* chunksOf(
  incoming: IncomingMessage,
  { url, method }: HttpRequest,
  maxBytes: number,
): AsyncGenerator<Buffer> {
  const tooLarge = new SkillError(413, `The answer from ${url.host} is larger than the limit of ${maxBytes / 1e6} MB.`);
  let size = 0;
  try {
    if (method === 'HEAD') return;
    if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge;
    for await (const chunk of decompressed(incoming)) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge;
      yield chunk;
    }
  } catch (cause) {
    throw cause === tooLarge ? cause : new SkillError(502, `The answer from ${url.host} was cut off.`, { cause });
  } finally {
    incoming.destroy();
  }
}

function decompressed(incoming: IncomingMessage): Readable {
  // An error reaches the reader through the last stream, so the callback has nothing to do.
  return incoming.headers['content-encoding'] === 'gzip' ? pipeline(incoming, createGunzip(), () => {}) : incoming;
}
