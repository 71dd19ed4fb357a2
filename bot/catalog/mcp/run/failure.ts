import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/client';
import type { Order, Outcome } from '../mailbox.ts';
import { causesOf, statusOf } from './session.ts';

/** Errors by which a server says that it did not run the tool. */
const REFUSALS: number[] = [
  ProtocolErrorCode.ParseError,
  ProtocolErrorCode.InvalidRequest,
  ProtocolErrorCode.MethodNotFound,
  ProtocolErrorCode.InvalidParams,
];

export interface Failure {
  /** Such as `The MCP server tracker`. */
  who: string;
  error: unknown;
  reason: string;
  /** The call itself may have reached the server. */
  wasSent: boolean;
  /** Why we gave it up, if we did. */
  stopped?: string;
}

export function replied(code: number, message: string, data?: unknown): Outcome {
  return { kind: 'replied', reply: { code, message, data } };
}

/** Only what proves that the tool did not run counts as a plain failure. After anything else a write may have happened. */
export function outcomeOfFailure({ who, error, reason, wasSent, stopped }: Failure, order: Order): Outcome {
  if (stopped === 'cancelled') {
    return replied(
      499,
      `${who} was told to stop.${wasSent && order.writes ? ' It may have done part of the work.' : ''}`,
    );
  }
  if (stopped) {
    const limit =
      stopped === 'silent'
        ? `was silent for ${order.patienceMs / 1000} s`
        : 'did not finish in the time that a call has';
    const message = `${who} ${limit}.`;
    return wasSent ? { kind: 'lost', cause: 'timeout', message } : { kind: 'not_started', message };
  }
  const status = statusOf(error);
  if (status === 401 || status === 403)
    return replied(status, `${who} refused the credentials that it was given (${status}).`);
  if (status === 429) return replied(429, `${who} is limiting the rate of calls.`);
  if (!wasSent || neverConnected(error)) return { kind: 'not_started', message: `${who} cannot be used: ${reason}.` };

  const isRefusal =
    error instanceof ProtocolError ? REFUSALS.includes(error.code) : status >= 400 && status < 499 && status !== 408;
  if (isRefusal) return replied(400, `${who} refused the call: ${reason}.`);
  return { kind: 'lost', cause: 'connection', message: `${who} gave no usable answer: ${reason}.` };
}

function neverConnected(error: unknown): boolean {
  return causesOf(error).some((it) => ['connect', 'getaddrinfo'].includes(Object(it).syscall));
}
