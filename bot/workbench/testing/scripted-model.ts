import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.ts';
import { refusalOf, refusalOfReasoning } from './model-refusals.ts';
import { callId, writeReply } from './model-reply.ts';
import { type ModelRequest, readRequest, type ScriptedReply, tokensIn } from './model-wire.ts';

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

interface Limits {
  contextTokens?: number;
  /** Past its context it drops the oldest messages without a word, and `/api/ps` gives that context. */
  ollama?: boolean;
}

/** An OpenAI-compatible server on loopback that plays a script, over Chat Completions and Responses alike. */
export async function startScriptedModel(script: Script, limits: Limits = {}): Promise<ScriptedModel> {
  const requests: RecordedRequest[] = [];
  const closing = new AbortController();
  const reasonings = new Map<string, string>();
  let played = 0;

  async function turnFor(request: RecordedRequest): Promise<ScriptedTurn> {
    request.refused =
      refusalOf(request, limits.ollama ? Infinity : limits.contextTokens) ?? refusalOfReasoning(request, reasonings);
    if (request.refused) return { status: 400, message: request.refused };
    if (limits.ollama && !dropOldest(request, limits))
      return { status: 500, message: 'no user query found in messages' };
    const turn = Array.isArray(script) ? script[played++] : script;
    if (!turn) return { status: 400, message: 'The script has no more turns.' };
    return typeof turn === 'function' ? turn(request) : turn;
  }

  const server = createServer(async (incoming, response) => {
    if (limits.ollama && incoming.url === '/api/ps') {
      return send(response, {
        body: { models: [{ model: 'scripted:latest', context_length: limits.contextTokens ?? 4096 }] },
      });
    }
    try {
      const request = { ...readRequest(incoming.url ?? '', await json(incoming)), headers: incoming.headers };
      const number = requests.push(request);
      const turn = await turnFor(request);
      if (turn.delayMs) await sleep(turn.delayMs, undefined, { signal: closing.signal });
      for (const index of turn.reasoning ? (turn.calls ?? []).keys() : [])
        reasonings.set(callId(number, index), String(turn.reasoning));
      const fingerprint = limits.ollama && { system_fingerprint: 'fp_ollama' };
      send(response, turn, turn.status ? undefined : { ...writeReply(request, turn, number), ...fingerprint });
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

/** Keeps the system message and the last one. False if no message from the user is left. */
function dropOldest(request: ModelRequest, { contextTokens = 4096 }: Limits): boolean {
  while (request.messages.length > 2 && tokensIn(request) > contextTokens) request.messages.splice(1, 1);
  return request.messages.some(({ role }) => role === 'user');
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
