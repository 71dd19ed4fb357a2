import { randomUUID } from 'node:crypto';
import { PING_MS } from '../../../engine/invoke/warming.ts';
import type { SkillEvent } from '../../../skill-api/protocol.ts';
import type { ServiceRequest, ServiceResponse } from '../in-process-client.ts';
import type { Call, CallResult } from './call.ts';
import type { Pool } from './pool.ts';

/** Answers an Invoke as Lambda would. The invoker aborts its request at the event's deadline. */
export async function serveInvoke(
  { path, body, signal }: ServiceRequest,
  poolOf: (functionName: string) => Pool | undefined,
): Promise<ServiceResponse> {
  const [, functionName = ''] = /\/functions\/([^/]+)\/invocations$/.exec(path) ?? [];
  const pool = poolOf(decodeURIComponent(functionName));
  if (!pool) return toResponse({ kind: 'not_started', message: 'The skill did not start: the bot is shutting down.' });

  // A ping has no context.
  const { context }: Partial<SkillEvent> = JSON.parse(body.toString());
  const result = await new Promise<CallResult>((finish) => {
    const deadlineMs = context ? Date.parse(context.deadline) : Date.now() + PING_MS;
    const call: Call = { id: randomUUID(), runId: context?.run_id ?? '', deadlineMs, payload: body, finish };
    signal?.addEventListener('abort', () => pool.expire(call));
    pool.add(call);
  });
  return toResponse(result);
}

function toResponse(result: CallResult): ServiceResponse {
  if (result.kind === 'response') return { statusCode: 200, headers: {}, body: result.body };
  const body = Buffer.from(JSON.stringify(result));
  if (result.kind === 'error') return { statusCode: 200, headers: { 'x-amz-function-error': 'Unhandled' }, body };
  return { statusCode: 424, headers: { 'x-amzn-errortype': 'SkillNotStartedException' }, body };
}
