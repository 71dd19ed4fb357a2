import {
  type CallToolRequest,
  type CallToolRequestOptions,
  type CallToolResult,
  Client,
  type ElicitResult,
  InsufficientScopeError,
  type RequestOptions,
  SdkHttpError,
  SseError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../../errors.ts';
import { excerpt } from '../../../skill-api/wording.ts';
import type { ToolDefinition } from '../../registry/source.ts';
import { definitionSchema, type Server } from '../file.ts';
import type { Access } from './access.ts';
import { MAX_MESSAGE_BYTES, type Place, transportTo } from './transport.ts';

/** Some programs of the handshake revisions never answer a request that they do not know. */
const PROGRAM_PROBE_MS = 10_000;
/** A message that came with the end of its stream is still being read. */
const LAST_MESSAGE_MS = 500;
/** A stream can die unnoticed, above all while a Lambda is frozen. */
const STREAM_TRUST_MS = 30_000;
const LAST_WORDS_LENGTH = 400;

/** One connection to a server, in either revision of the protocol. It makes one call at a time. */
export class Session {
  readonly client: Client;
  /** Answers the server's questions during a call. */
  onQuestion?: (params: unknown) => Promise<ElicitResult>;
  isClosed = false;

  readonly #server: Server;
  /** The latest list. It is set before it arrives, so that an announcement meanwhile drops it. */
  #kept?: { tools?: ToolDefinition[]; at: number };
  #isListening = false;
  #isFlooded = false;
  #lastWords = '';
  #onStreamEnd?: () => void;

  constructor(server: Server) {
    this.#server = server;
    const probe = server.command && { timeoutMs: PROGRAM_PROBE_MS };
    this.client = new Client(
      { name: 'skillhand', version: '1' },
      {
        capabilities: { elicitation: { form: { applyDefaults: true } } },
        versionNegotiation: { mode: server.protocol === 'handshake' ? 'legacy' : 'auto', probe },
        inputRequired: { autoFulfill: false },
      },
    );
    this.client.setRequestHandler(
      'elicitation/create',
      async ({ params }) => this.onQuestion?.(params) ?? { action: 'cancel' },
    );
    this.client.setNotificationHandler('notifications/tools/list_changed', () => this.#forget());
    this.client.onerror = (error) => {
      this.#isFlooded ||= /exceeded maximum size/i.test(error.message);
    };
    this.client.onclose = () => {
      this.isClosed = true;
    };
  }

  async open(access: Access, { dir, log }: Place, options: RequestOptions): Promise<void> {
    const hear = (text: string): void => {
      this.#lastWords = (this.#lastWords + text).slice(-LAST_WORDS_LENGTH);
      log(text);
    };
    const transport = transportTo(
      this.#server,
      access,
      { dir, log: hear },
      {
        flooded: () => {
          this.#isFlooded = true;
          void this.close();
        },
        listening: (isOpen) => {
          this.#isListening = isOpen;
          this.#forget();
        },
      },
    );
    const send = transport.send.bind(transport);
    transport.send = (message, given) => {
      const isCall = 'method' in message && message.method === 'tools/call';
      return send(message, isCall ? { ...given, onRequestStreamEnd: this.#onStreamEnd } : given);
    };
    await this.client.connect(transport, options);
  }

  /**
   * The server's tools as they are now. Without `fresh`, a list is kept for as long as the server has promised that it
   * holds: until it announces a change, while we can hear that, or for the time that a stateless server gave.
   */
  async tools(options: RequestOptions, fresh: boolean): Promise<ToolDefinition[]> {
    const announces =
      this.client.getProtocolEra() === 'legacy' && this.client.getServerCapabilities()?.tools?.listChanged;
    const { tools: kept, at = 0 } = this.#kept ?? {};
    const wouldHear = this.#server.command || (this.#isListening && Date.now() - at < STREAM_TRUST_MS);
    if (kept && !fresh && announces && wouldHear) return kept;
    this.#kept = { at: Date.now() };
    const keeping = this.#kept;
    const { tools } = await this.client.listTools(undefined, { ...options, cacheMode: fresh ? 'refresh' : 'use' });
    keeping.tools = tools.map((tool) => definitionSchema.parse(tool));
    return keeping.tools;
  }

  #forget(): void {
    this.#kept = undefined;
  }

  /** The SDK would wait out its time limit for the answer to a call whose stream has ended without one. */
  call(params: CallToolRequest['params'], options: CallToolRequestOptions): Promise<CallToolResult> {
    return new Promise((resolve, reject) => {
      this.#onStreamEnd = () =>
        setTimeout(reject, LAST_MESSAGE_MS, new Error('the connection ended before the answer'));
      this.client.callTool(params, options).then(resolve, reject);
    });
  }

  /** Why a request failed, to follow a colon. */
  explain(error: unknown): string {
    if (this.#isFlooded) return `its answer is over ${MAX_MESSAGE_BYTES / 1e6} MB`;
    const status = statusOf(error);
    const causes = [...(status ? [`HTTP ${status}`] : []), ...new Set(causesOf(error).map(messageOf))];
    const reason = excerpt(causes.join(': '), 300).replace(/[.\s]+$/, '');
    return this.isClosed && this.#lastWords ? `${reason}. It last printed: ${excerpt(this.#lastWords, 400)}` : reason;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.client.close().catch(() => undefined);
  }
}

/** The HTTP status behind an error, or 0. */
export function statusOf(error: unknown): number {
  const causes = causesOf(error);
  if (causes.some((it) => it instanceof UnauthorizedError)) return 401;
  if (causes.some((it) => it instanceof InsufficientScopeError)) return 403;
  return (
    causes.find((it) => it instanceof SdkHttpError)?.status ?? causes.find((it) => it instanceof SseError)?.code ?? 0
  );
}

/** An error, and what lay behind it. */
export function causesOf(error: unknown): unknown[] {
  const { cause, errors = [] } = Object(error);
  return [error, ...[cause ?? [], errors].flat().flatMap(causesOf)];
}
