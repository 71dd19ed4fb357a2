import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

export interface FileServer {
  /** The bytes by file id. GET reads them and PUT sets them. */
  files: Map<string, Buffer>;
  urlOf(id: string): string;
  close(): void;
}

/** Stands in for the bot's file store, on loopback. */
export async function startFileServer(): Promise<FileServer> {
  const files = new Map<string, Buffer>();
  const server = createServer((request, response) => {
    const id = request.url?.slice(1) ?? '';
    const respond = (): unknown => {
      const status = files.has(id) ? 200 : 404;
      return response.writeHead(status, { connection: 'close' }).end(request.method === 'GET' ? files.get(id) : '');
    };
    if (request.method !== 'PUT') return void respond();
    buffer(request)
      .then((bytes) => files.set(id, bytes))
      .then(respond, () => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    files,
    urlOf: (id) => `http://127.0.0.1:${port}/${id}`,
    close: () => server.close().closeAllConnections(),
  };
}
