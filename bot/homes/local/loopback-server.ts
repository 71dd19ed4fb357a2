import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../../errors.ts';

export interface LoopbackServer {
  /** Such as `127.0.0.1:4000`. */
  host: string;
  close(): Promise<void>;
}

/** A refusal that a loopback server's handler may throw. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Serves programs on this machine, on a free port. A handler that throws fails its own request alone. */
export async function serveLoopback(
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>,
): Promise<LoopbackServer> {
  // A client may sit on its connection for as long as a skill runs, and must not find it closed.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    handle(request, response).catch((error: unknown) => {
      if (response.headersSent) return response.destroy();
      request.resume();
      response.writeHead(error instanceof HttpError ? error.status : 500, { 'Content-Type': 'application/json' });
      response.end(JSON.stringify({ errorMessage: messageOf(error) }));
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

/** A request's body, which fails with a 413 as soon as it is known to be too long. */
export async function* limitedBody(request: IncomingMessage, maxBytes: number): AsyncIterable<Buffer> {
  const tooLarge = (): Error => new HttpError(413, `The body is over the limit of ${maxBytes} bytes.`);
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge();
    yield chunk;
  }
}
