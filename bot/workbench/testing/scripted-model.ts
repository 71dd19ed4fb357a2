import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.ts';
import { refusalOf } from './model-refusals.ts';
import { type ModelRequest, readRequest, type ScriptedReply, writeReply } from './model-wire.ts';

export interface ScriptedTurn extends ScriptedReply {
  /** An HTTP error in the API's form, with this message and code. */
  status?: number;
  message?: string;
  code?: string;
  headers?: Record<string, string>;
  /** Sent as it is, in place of a completion. */
  body?: unknown;
  delayMs?: number;
  /** Closes the connection without a reply, or sends the start of one and no more. */
  fault?: 'drop' | 'stall';
}

export interface RecordedRequest extends ModelRequest {
  headers: IncomingHttpHeaders;
  /** Why the real API would have refused it. A refused request takes no turn. */
  refused?: string;
}

type TurnFor = (request: RecordedRequest) => ScriptedTurn | Promise<ScriptedTurn>;

export type Script = (ScriptedTurn | TurnFor)[] | TurnFor;

export interface ScriptedModel {
  /** For `OPENAI_BASE_URL`. */
  url: string;
  requests: RecordedRequest[];
  close(): Promise<void>;
}

/** An OpenAI-compatible server on loopback that plays a script, over Chat Completions and Responses alike. */
export async function startScriptedModel(
  script: Script,
  limits: { contextTokens?: number } = {},
): Promise<ScriptedModel> {
  const requests: RecordedRequest[] = [];
  const closing = new AbortController();
  let played = 0;

  async function turnFor(request: RecordedRequest): Promise<ScriptedTurn> {
    request.refused = refusalOf(request, limits.contextTokens);
    if (request.refused) return { status: 400, message: request.refused };
    const turn = Array.isArray(script) ? script[played++] : script;
    if (!turn) return { status: 400, message: 'The script has no more turns.' };
    return typeof turn === 'function' ? turn(request) : turn;
  }

  const server = createServer(async (incoming, response) => {
    try {
      const request = { ...readRequest(incoming.url ?? '', await json(incoming)), headers: incoming.headers };
      const number = requests.push(request);
      const turn = await turnFor(request);
      if (turn.delayMs) await sleep(turn.delayMs, undefined, { signal: closing.signal });
      send(response, turn, turn.status ? undefined : writeReply(request, turn, number));
    } catch (error) {
      send(response, { status: 400, message: messageOf(error) });
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    async close() {
      closing.abort();
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

function send(response: ServerResponse, turn: ScriptedTurn, completion?: object): void {
  const { status = 200, message = 'A scripted error.', code = null, headers, fault } = turn;
  const body = turn.body ?? completion ?? { error: { message, type: code ?? 'invalid_request_error', code } };
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  if (fault === 'drop') response.destroy();
  else if (fault === 'stall')
    response.writeHead(status, { 'content-type': 'application/json' }).write(text.slice(0, 1));
  else response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(text);
}
