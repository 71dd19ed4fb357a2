import { createHmac } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.ts';
import type { Ack } from './model.ts';
import type { SiteSettings } from './site.ts';
import type { Sockets } from './socket-mode.ts';
import { parsedIfJson } from './web-api.ts';
import type { Json } from './wire.ts';

export interface DeliveryOptions {
  retryNum?: number;
  retryReason?: string;
  /** Sent in place of the right signature. */
  signature?: string;
  /** In seconds since the epoch. Default: now. */
  timestamp?: number;
}

/** The first attempt's ack, and the last one's once any retries are over. */
export type EventAck = Ack & { settled: Promise<Ack> };

type Attempt = Ack & { noRetry?: boolean };
type Kind = 'events_api' | 'slash_commands' | 'interactive';

export function isAcknowledged({ status }: Ack): boolean {
  return status >= 200 && status < 300;
}

/** Carries payloads to the app: over a socket if one is open, otherwise as signed HTTP requests. */
export class Delivery {
  eventsUrl: string | undefined;
  readonly #settings: SiteSettings;
  readonly #sockets: Sockets;
  readonly #closing = new AbortController();

  constructor(settings: SiteSettings, sockets: Sockets) {
    this.#settings = settings;
    this.#sockets = sockets;
    setMaxListeners(0, this.#closing.signal);
  }

  async send(payload: Json, options: DeliveryOptions = {}): Promise<Attempt> {
    const kind = kindOf(payload);
    const signal = AbortSignal.timeout(this.#settings.ackTimeoutMs);
    if (this.#sockets.count > 0) {
      const retry = { retry_attempt: options.retryNum ?? 0, retry_reason: options.retryReason ?? '' };
      return this.#sockets.send(
        { type: kind, payload, accepts_response_payload: kind !== 'events_api', ...retry },
        signal,
      );
    }
    if (!this.eventsUrl) return { status: 0, body: 'no app is connected' };
    try {
      const response = await fetch(this.eventsUrl, { ...this.#signed(kind, payload, options), signal });
      const ack = { status: response.status, body: parsedIfJson(await response.text()) };
      return response.headers.get('x-slack-no-retry') === '1' ? { ...ack, noRetry: true } : ack;
    } catch (error) {
      return { status: 0, body: signal.aborted ? 'timeout' : messageOf(error) };
    }
  }

  /** Only events are retried; a command or a click that is missed is lost. */
  async sendEvent(payload: Json): Promise<EventAck> {
    const first = await this.send(payload);
    return { status: first.status, body: first.body, settled: this.#retry(payload, first) };
  }

  close(): void {
    this.#closing.abort();
  }

  async #retry(payload: Json, first: Attempt): Promise<Ack> {
    const { signal } = this.#closing;
    let last = first;
    for (const [index, delayMs] of this.#settings.retryDelaysMs.entries()) {
      if (isAcknowledged(last) || last.noRetry) break;
      await sleep(delayMs, undefined, { signal }).catch(() => undefined);
      if (signal.aborted) break;
      last = await this.send(payload, { retryNum: index + 1, retryReason: reasonFor(last) });
    }
    return last;
  }

  #signed(kind: Kind, payload: Json, options: DeliveryOptions): RequestInit {
    const body = encode(kind, payload);
    const timestamp = options.timestamp ?? Math.floor(Date.now() / 1000);
    const digest = createHmac('sha256', this.#settings.signingSecret).update(`v0:${timestamp}:${body}`).digest('hex');
    const headers = new Headers({
      'content-type': kind === 'events_api' ? 'application/json' : 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': String(timestamp),
      'x-slack-signature': options.signature ?? `v0=${digest}`,
    });
    if (options.retryNum) {
      headers.set('x-slack-retry-num', String(options.retryNum));
      headers.set('x-slack-retry-reason', options.retryReason ?? 'http_timeout');
    }
    return { method: 'POST', headers, body };
  }
}

function kindOf(payload: Json): Kind {
  if ('command' in payload) return 'slash_commands';
  return payload.type === 'event_callback' || payload.type === 'url_verification' ? 'events_api' : 'interactive';
}

function encode(kind: Kind, payload: Json): string {
  if (kind === 'events_api') return JSON.stringify(payload);
  if (kind === 'interactive') return String(new URLSearchParams({ payload: JSON.stringify(payload) }));
  return String(
    new URLSearchParams(Object.entries(payload).map(([name, value]): [string, string] => [name, String(value)])),
  );
}

function reasonFor({ status, body }: Ack): string {
  if (status !== 0) return 'http_error';
  return body === 'timeout' ? 'http_timeout' : 'connection_failed';
}
