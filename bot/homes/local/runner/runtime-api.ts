import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { MAX_PAYLOAD_BYTES } from '../../../engine/invoke/lambda-outcome.ts';
import { HttpError, type LoopbackServer, limitedBody, serveLoopback } from '../loopback-server.ts';
import type { Call, CallResult } from './call.ts';
import { isFromAnotherUser } from './peer-user.ts';

/** A process's open request for its next event. */
export interface Poll {
  isOpen(): boolean;
  answer(call: Call): void;
}

/** What one process does through its Runtime API. */
export interface RuntimeListener {
  polled(poll: Poll): void;
  holds(callId: string): boolean;
  reported(result: CallResult): void;
  failedToStart(reason: string): void;
}

const ROUTE =
  /^(?:GET|POST) \/2018-06-01\/runtime\/(invocation\/next|init\/error|invocation\/([^/]+)\/(response|error))$/;

/**
 * Serves the Lambda Runtime API to one process. AWS's clients take only a host and a port, so there is no room for
 * a token: browsers are known by their headers, and other users by who owns their end of the connection.
 */
export function serveRuntimeApi(functionName: string, listener: RuntimeListener): Promise<LoopbackServer> {
  const trusted = new WeakSet<Socket>();
  async function refuseOtherUsers(socket: Socket): Promise<void> {
    if (trusted.has(socket)) return;
    if (await isFromAnotherUser(socket, process.geteuid?.())) throw new HttpError(403, 'This is for one user only.');
    trusted.add(socket);
  }

  return serveLoopback(async (request, response) => {
    if (isFromBrowser(request)) throw new HttpError(403, 'This is not for browsers.');
    const [, path, callId, outcome] = ROUTE.exec(`${request.method} ${request.url}`) ?? [];
    if (!path) throw new HttpError(404, 'The Lambda Runtime API has no such path.');
    if (!callId) await refuseOtherUsers(request.socket);
    if (path === 'invocation/next') return listener.polled(pollOf(functionName, response));

    if (callId) {
      if (!listener.holds(callId)) throw new HttpError(400, 'No call in progress has that request id.');
      const result = await readResult(request, outcome === 'error');
      if (listener.holds(callId)) listener.reported(result);
    } else {
      const { errorMessage } = functionError(await buffer(limitedBody(request, MAX_PAYLOAD_BYTES)));
      listener.failedToStart(errorMessage);
    }
    request.resume();
    response.writeHead(202, { 'Content-Type': 'application/json' }).end('{"status":"OK"}');
  });
}

/** Node's own fetch sends Sec-Fetch-Mode, so that header proves nothing. */
function isFromBrowser({ headers, socket }: IncomingMessage): boolean {
  const hasForeignHost = headers.host !== '127.0.0.1' && headers.host !== `127.0.0.1:${socket.localPort}`;
  return hasForeignHost || 'origin' in headers || 'sec-fetch-site' in headers;
}

function pollOf(functionName: string, response: ServerResponse): Poll {
  return {
    isOpen: () => response.socket?.writable ?? false,
    answer({ id, deadlineMs, payload }) {
      response.writeHead(200, {
        'Content-Type': 'application/json',
        'Content-Length': payload.length,
        'Lambda-Runtime-Aws-Request-Id': id,
        'Lambda-Runtime-Deadline-Ms': deadlineMs,
        'Lambda-Runtime-Invoked-Function-Arn': `arn:aws:lambda:local:000000000000:function:${functionName}`,
        'Lambda-Runtime-Trace-Id': `Root=1-00000000-${id.replaceAll('-', '').slice(0, 24)};Sampled=0`,
      });
      response.end(payload);
    },
  };
}

async function readResult(request: IncomingMessage, isError: boolean): Promise<CallResult> {
  try {
    const body = await buffer(limitedBody(request, MAX_PAYLOAD_BYTES));
    return isError ? { kind: 'error', ...functionError(body) } : { kind: 'response', body };
  } catch (error) {
    if (!(error instanceof HttpError)) throw error;
    return { kind: 'error', errorType: 'Function.ResponseSizeTooLarge', errorMessage: error.message };
  }
}

/** The type that the process gave goes into the message, so that it cannot pass for one of Lambda's own. */
function functionError(body: Buffer): { errorType: string; errorMessage: string } {
  try {
    const { errorType, errorMessage } = JSON.parse(body.toString());
    return { errorType: '', errorMessage: [errorType, errorMessage].filter(Boolean).join(': ') };
  } catch {
    return { errorType: '', errorMessage: body.toString() };
  }
}
