import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import { type Ack, APP } from './model.ts';
import type { Site } from './site.ts';
import type { Json } from './wire.ts';

const PING_INTERVAL_MS = 10_000;

export function socketUrl({ origin, settings }: Site): string {
  return `${origin.replace('http', 'ws')}/link?ticket=${settings.appToken}`;
}

/** The app's Socket Mode connections. Envelopes go to each in turn, as any of them may get one in Slack. */
export class Sockets {
  readonly #server: WebSocketServer;
  readonly #waiting = new Map<string, (ack: Ack) => void>();
  readonly #heartbeat: NodeJS.Timeout;
  #sent = 0;

  constructor(server: Server, site: Site) {
    this.#server = new WebSocketServer({
      server,
      verifyClient: ({ req }: { req: { url?: string } }) => socketUrl(site).endsWith(`/link?${req.url?.split('?')[1]}`),
    });
    this.#server.on('connection', (socket) => {
      socket.on('message', (data) => this.#receive(socket, String(data)));
      socket.on('error', () => socket.terminate());
      socket.send(JSON.stringify({ type: 'hello', num_connections: this.count, connection_info: { app_id: APP.id } }));
      site.workspace.changed();
    });
    this.#heartbeat = setInterval(() => {
      for (const socket of this.#server.clients) socket.ping();
    }, PING_INTERVAL_MS).unref();
  }

  get count(): number {
    return this.#server.clients.size;
  }

  send(envelope: Json, signal: AbortSignal): Promise<Ack> {
    const id = randomUUID();
    const socket = [...this.#server.clients][this.#sent++ % this.count];
    return new Promise<Ack>((resolve) => {
      this.#waiting.set(id, resolve);
      signal.addEventListener('abort', () => resolve({ status: 0, body: 'timeout' }));
      socket?.send(JSON.stringify({ envelope_id: id, ...envelope }));
    }).finally(() => this.#waiting.delete(id));
  }

  /** Asks the app to reconnect, as Slack does every few hours. */
  recycle(): void {
    for (const socket of this.#server.clients) {
      socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
    }
  }

  /** Cuts every connection without a word, as an outage does. */
  drop(): void {
    for (const socket of this.#server.clients) socket.terminate();
  }

  close(): void {
    clearInterval(this.#heartbeat);
    this.drop();
    this.#server.close();
  }

  #receive(socket: WebSocket, text: string): void {
    try {
      const { envelope_id: id, payload } = JSON.parse(text);
      this.#waiting.get(id)?.({ status: 200, body: payload ?? '' });
    } catch {
      socket.close(1007, 'An ack must be a JSON object');
    }
  }
}
