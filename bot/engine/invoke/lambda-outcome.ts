/** Reads what Lambda answered. Only what proves that the handler never got the event counts as `not_started`. */
import { type InvocationResponse, LambdaServiceException } from '@aws-sdk/client-lambda';
import { z } from 'zod';
import { isRecord } from '../../is-record.ts';
import type { Invocation } from './invoker.ts';

/** Lambda's limit on an event, and on a reply. */
export const MAX_PAYLOAD_BYTES = 6 * 1024 * 1024;

export const TIMED_OUT: Invocation = { kind: 'lost', cause: 'timeout', message: 'The skill did not reply in time.' };

const MAX_DETAIL_CHARS = 1000;
/** Too long for a worker to sit out. It parks, and so gives up a place that the skill may need in a full account. */
const THROTTLED_RETRY_MS = { least: 3_000, spread: 12_000 };
/** The tries that a step is allowed then last ten minutes. An idle function in a VPC can need several. */
const WAKING_RETRY_MS = 15_000;

const THROTTLED = /^(TooManyRequests|EC2Throttled)Exception$/;
const WAKING = /^(CodeArtifactUserPending|(Resource|ENI|SnapStart)NotReady|ResourceConflict)Exception$/;
/** Failures to set a function up, which Lambda may report with a 5xx status. */
const SET_UP_FAILED = /^(CodeArtifactUser|EC2|ENI|KMS|Subnet|Runtime\w+Deleted|Invalid(Runtime|Security|Subnet|Zip))/;
/** Function errors that arise only before a runtime asks for its first event. */
const LOAD_FAILED = /^Runtime\.(InvalidEntrypoint|ImportModuleError|HandlerNotFound|UserCodeSyntaxError)$/;

const replySchema = z.object({
  code: z.int().min(100).max(599),
  message: z
    .string()
    .nullish()
    .transform((message) => message ?? ''),
  data: z.unknown().optional(),
});

export function outcomeOfResponse({ FunctionError, Payload }: InvocationResponse, durationMs: number): Invocation {
  if (Payload && Payload.length > MAX_PAYLOAD_BYTES) return tooLarge();
  const body = parseJson(Payload);
  // AWS's runtime interface emulator reports a failure without FunctionError.
  const looksLikeFailure = isRecord(body) && 'errorMessage' in body && !('code' in body);
  if (FunctionError || looksLikeFailure) return outcomeOfFailure(isRecord(body) ? body : {});
  if (body === undefined) return garbage('is not JSON');

  const reply = replySchema.safeParse(body);
  if (reply.success) return { kind: 'replied', reply: reply.data, durationMs };
  return garbage('is not {code, message, data}, with an HTTP status as its code and text as its message');
}

/** Undefined when the error leaves open whether the skill ran. */
export function outcomeOfError(error: unknown): Invocation | undefined {
  if (!(error instanceof Error)) return undefined;
  if (neverConnected(error)) return notStarted(`Lambda could not be reached: ${error.message || 'no connection'}`);
  if (!(error instanceof LambdaServiceException)) return undefined;

  const { name, message } = error;
  if (THROTTLED.test(name)) {
    const askedMs = 'retryAfterSeconds' in error ? Number(error.retryAfterSeconds) * 1000 : 0;
    const { least, spread } = THROTTLED_RETRY_MS;
    const usualMs = least + Math.round(Math.random() * spread);
    return notStarted('Lambda is throttling the skill.', askedMs >= least ? askedMs : usualMs);
  }
  if (WAKING.test(name)) return notStarted('The skill is waking up.', WAKING_RETRY_MS);
  if (name === 'ResourceNotFoundException') return notStarted(`The skill is not deployed. Deploy it. ${message}`);
  if (name === 'CodeArtifactUserFailedException') {
    return notStarted(`Lambda could not load the skill's image. Deploy it again. ${message}`);
  }
  // A 408 or 499 comes from a proxy that gave up, perhaps after passing the event on.
  const status = error.$metadata.httpStatusCode ?? 0;
  const wasRefused = status >= 400 && status < 499 && status !== 408;
  return wasRefused || SET_UP_FAILED.test(name) ? notStarted(message) : undefined;
}

function outcomeOfFailure({ errorType = '', errorMessage = '' }: Record<string, unknown>): Invocation {
  const [type, message] = [errorType, errorMessage].map((part) => (typeof part === 'string' ? part : ''));
  const detail = [type, message].filter(Boolean).join(': ').slice(0, MAX_DETAIL_CHARS) || 'it gave no reason';
  if (type === 'Sandbox.Timedout' || /Task timed out after/.test(detail)) return TIMED_OUT;
  if (type === 'Function.ResponseSizeTooLarge') return tooLarge();
  if (LOAD_FAILED.test(type ?? '')) return notStarted(`The skill could not start: ${detail}`);
  return { kind: 'lost', cause: 'crash', message: `The skill crashed: ${detail}` };
}

function neverConnected(error: unknown): boolean {
  if (error instanceof AggregateError) return error.errors.every(neverConnected);
  return isRecord(error) && (error.syscall === 'connect' || error.syscall === 'getaddrinfo');
}

function parseJson(payload?: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(payload));
  } catch {
    return undefined;
  }
}

function notStarted(message: string, retryAfterMs?: number): Invocation {
  return { kind: 'not_started', message, ...(retryAfterMs && { retryAfterMs }) };
}

function tooLarge(): Invocation {
  return garbage('is over 6 MB. Large data should be returned as a file');
}

function garbage(fault: string): Invocation {
  return { kind: 'lost', cause: 'garbage', message: `The skill's reply ${fault}.` };
}
