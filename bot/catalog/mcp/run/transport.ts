import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import {
  extractWWWAuthenticateParams,
  type FetchLike,
  InsufficientScopeError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { npxPackage, type Server } from '../file.ts';
import type { Access } from './access.ts';

export const MAX_MESSAGE_BYTES = 32_000_000;

export interface Place {
  /** The bot's folder, from which a program is run. */
  dir: string;
  /** Gets what a program prints to its standard error. */
  log(text: string): void;
}

/** What happens over HTTP, and the SDK does not tell. */
export interface Watcher {
  /** One answer has passed the limit. A program's is ended by the SDK. */
  flooded(): void;
  /** The stream on which the server announces things has opened or ended. */
  listening(isOpen: boolean): void;
}

export function transportTo(server: Server, access: Access, { dir, log }: Place, watcher: Watcher): Transport {
  if (server.url) {
    const url = new URL(server.url);
    const options = { requestInit: { headers: access.headers }, fetch: watchedFetch(watcher) };
    if (!/\/sse\/?$/.test(url.pathname)) return new StreamableHTTPClientTransport(url, options);
    return new SSEClientTransport(url, { ...options, fetch: withStatus(options.fetch) });
  }
  const [command = '', ...args] = installed(server.command ?? [], dir);
  const env = { HOME: tmpdir(), TMPDIR: tmpdir(), LANG: 'C.UTF-8', ...access.variables };
  const transport = new StdioClientTransport({
    command,
    args,
    env,
    cwd: dir,
    stderr: 'pipe',
    maxBufferSize: MAX_MESSAGE_BYTES,
  });
  transport.stderr?.on('data', (chunk) => log(String(chunk)));
  return transport;
}

/** npx would fetch whatever is newest at each start. The copy that the team's lock file pins is run instead. */
function installed(command: string[], dir: string): string[] {
  const wanted = npxPackage(command);
  if (!wanted) return command;
  const folders = createRequire(join(dir, 'package.json')).resolve.paths(wanted.name) ?? [];
  const manifest = folders.map((it) => join(it, wanted.name, 'package.json')).find((it) => existsSync(it));
  if (!manifest) throw new Error(`the package ${wanted.name} is not installed`);
  const { bin = {} } = JSON.parse(readFileSync(manifest, 'utf8'));
  const script = typeof bin === 'string' ? bin : (bin[wanted.name.replace(/.*\//, '')] ?? Object.values(bin)[0]);
  if (!script) throw new Error(`the package ${wanted.name} has no program`);
  return [process.execPath, join(dirname(manifest), script), ...wanted.args];
}

/** The older transport words a refusal without its status, and a refused write would then count as lost. */
function withStatus(send: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await send(url, init);
    const { status } = response;
    if (init?.method !== 'POST' || status < 400) return response;
    await response.body?.cancel();
    const { error, scope } = extractWWWAuthenticateParams(response);
    if (status === 403 && error === 'insufficient_scope') throw new InsufficientScopeError({ requiredScope: scope });
    throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, response.statusText, { status });
  };
}

function watchedFetch(watcher: Watcher): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (!response.body) return response;
    let bytes = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        bytes += chunk.length;
        if (bytes <= MAX_MESSAGE_BYTES) return stream.enqueue(chunk);
        watcher.flooded();
        stream.terminate();
      },
    });
    const isStream = init?.method === 'GET' && response.ok && !new Headers(init.headers).has('last-event-id');
    if (isStream) watcher.listening(true);
    const ended = (): unknown => isStream && watcher.listening(false);
    response.body.pipeTo(counter.writable).then(ended, ended);
    return new Response(counter.readable, response);
  };
}
