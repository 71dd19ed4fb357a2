import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Received {
  method: string;
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  bytes: Buffer;
}

export interface LoopbackServer {
  url: string;
  /** `127.0.0.1:port` */
  host: string;
  port: number;
  received: Received[];
  close(): Promise<void>;
}

/** An HTTP server that records what it is sent, and lasts until the current test ends. */
export async function serve(answer: (request: Received, response: ServerResponse) => unknown): Promise<LoopbackServer> {
  const received: Received[] = [];
  const server = createServer(async (incoming, response) => {
    const { method = '', url: path = '', headers } = incoming;
    const bytes = await buffer(incoming);
    const request = { method, path, headers, body: String(bytes), bytes };
    received.push(request);
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const close = (): Promise<void> => new Promise((resolve) => server.close(() => resolve()).closeAllConnections());
  onTestFinished(close);
  return { url: `http://127.0.0.1:${port}`, host: `127.0.0.1:${port}`, port, received, close };
}

/** A multipart request's fields, as Node's own parser reads them. A file is its name, type and bytes. */
export async function formIn({ headers, bytes }: Received) {
  const form = await new Response(bytes, { headers: { 'content-type': String(headers['content-type']) } }).formData();
  return Promise.all(
    [...form].map(async ([field, value]) =>
      typeof value === 'string'
        ? [field, value]
        : [field, value.name, value.type, Buffer.from(await value.arrayBuffer())],
    ),
  );
}
