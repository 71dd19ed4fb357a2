import { setTimeout as sleep } from 'node:timers/promises';
import { LogLevel, SocketModeReceiver } from '@slack/bolt';
import type { Logger } from 'pino';
import { backoffMs } from '../../backoff.ts';
import { BusyError, messageOf, UsageError } from '../../errors.ts';
import { boltLogger } from '../../slack/bolt-logger.ts';
import { type SlackAccess, slackErrorOf, Workspace } from '../../slack/workspace.ts';

const RECONNECTS = { firstMs: 250, mostMs: 30_000 };
const REFUSED = /auth|token|missing_scope|account_inactive/;

/**
 * Slack's client asks for the address of each new socket. If that fails, it waits ever longer with no cap, or throws
 * out of the process. So the asking is done here, and the client sees only its success.
 */
export class SocketMode {
  readonly receiver: SocketModeReceiver;
  isConnected = false;
  readonly #app: Workspace;
  readonly #log: Logger;
  readonly #stopping = new AbortController();
  #onFault?: (error: unknown) => void;

  /** `access` has the app-level token. */
  constructor(access: SlackAccess, log: Logger) {
    this.#app = new Workspace(access);
    this.#log = log;
    this.receiver = new SocketModeReceiver({
      appToken: access.token,
      logger: boltLogger(log),
      logLevel: LogLevel.INFO,
      installerOptions: { clientOptions: { fetch: async () => Response.json(await this.#address()) } },
    });
    const { client } = this.receiver;
    client.on('connected', () => {
      this.isConnected = true;
    });
    // A socket that has been replaced closes too.
    client.on('close', (socket) => {
      if (socket === client.websocket) this.isConnected = false;
    });
  }

  /** A wrong token stops the start. Slack being down does not. */
  async start(): Promise<void> {
    const fault = await new Promise((resolve) => {
      this.#onFault = resolve;
      this.receiver.client.once('close', () => resolve(undefined));
      this.receiver.start().then(() => resolve(undefined), resolve);
    });
    const refusal = slackErrorOf(fault) ?? '';
    if (REFUSED.test(refusal))
      throw new UsageError(`SLACK_APP_TOKEN was refused (${refusal}). Make one with the connections:write scope.`);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.receiver.stop();
  }

  /** Never settles once it is stopped. */
  async #address(): Promise<object> {
    const { signal } = this.#stopping;
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        return await this.#app.client.apps.connections.open();
      } catch (error) {
        this.#log.error({ reason: messageOf(error) }, 'Socket Mode could not connect');
        this.#onFault?.(error);
        const waitMs = Math.max(error instanceof BusyError ? error.retryAfterMs : 0, backoffMs(RECONNECTS, failures));
        await sleep(waitMs, undefined, { signal }).catch(() => {});
      }
    }
    return new Promise(() => {});
  }
}
