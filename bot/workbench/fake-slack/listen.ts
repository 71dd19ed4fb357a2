import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';

export interface Listening {
  server: Server;
  /** Where this machine reaches the server, with no trailing slash. */
  origin: string;
  close(): Promise<void>;
}

export async function listen(port: number, host: string): Promise<Listening> {
  const server = createServer().listen(port, host);
  await once(server, 'listening');
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return {
    server,
    origin: `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
