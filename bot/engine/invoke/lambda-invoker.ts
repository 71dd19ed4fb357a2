import { Agent } from 'node:https';
import { InvokeCommand, type LambdaClient, type LambdaClientConfig } from '@aws-sdk/client-lambda';
import type { ProcessSkill } from '../../catalog/registry/source.ts';
import { messageOf } from '../../errors.ts';
import type { SkillEvent } from '../../skill-api/protocol.ts';
import type { Invocation, Invoker } from './invoker.ts';
import { MAX_PAYLOAD_BYTES, outcomeOfError, outcomeOfResponse, TIMED_OUT } from './lambda-outcome.ts';

/** How long the client has to say what it knows once a call is aborted. */
const ABORT_GRACE_MS = 100;

/** What a Lambda client needs to be safe under `lambdaInvoker`. */
export function lambdaClientOptions(): LambdaClientConfig {
  // TCP keep-alive holds a long, silent call open. But a reused connection may be dead, and a reset on it cannot be
  // told from a lost reply, so each call gets its own.
  const httpsAgent = new Agent({ keepAlive: true, keepAliveMsecs: 30_000 });
  return {
    // An Invoke has no idempotency token, so a retry by the SDK could run a skill twice.
    maxAttempts: 1,
    requestHandler: {
      httpsAgent: Object.assign(httpsAgent, { keepSocketAlive: () => false }),
      // The event's deadline is the only time limit.
      socketTimeout: 0,
    },
  };
}

/** Calls skills through Lambda's Invoke. The client must not retry: see `lambdaClientOptions`. */
export function lambdaInvoker(
  client: LambdaClient,
  functionName: (skill: ProcessSkill) => string,
): Invoker<ProcessSkill> {
  return async (skill, event) => {
    const remainingMs = Date.parse(event.context.deadline) - Date.now();
    if (!(remainingMs > 0)) return { kind: 'not_started', message: 'The time limit passed before the call was sent.' };

    const abort = new AbortController();
    let timer = setTimeout(() => abort.abort(), remainingMs);
    const givenUp = new Promise<never>((_, reject) => {
      abort.signal.addEventListener('abort', () => {
        timer = setTimeout(reject, ABORT_GRACE_MS, new Error('the time limit passed'));
      });
    });

    let sent = false;
    try {
      const command = invokeCommand(functionName(skill), event, () => {
        abort.signal.throwIfAborted();
        sent = true;
      });
      const startedAt = performance.now();
      const response = await Promise.race([client.send(command, { abortSignal: abort.signal }), givenUp]);
      return outcomeOfResponse(response, Math.round(performance.now() - startedAt));
    } catch (error) {
      if (!sent) return { kind: 'not_started', message: `The call could not be sent: ${messageOf(error)}` };
      return outcomeOfError(error) ?? (abort.signal.aborted ? TIMED_OUT : brokenConnection(error));
    } finally {
      clearTimeout(timer);
    }
  };
}

/** `beforeSending` runs once credentials are found and the request is signed, the last moment when nothing has left. */
function invokeCommand(functionName: string, event: SkillEvent, beforeSending: () => void): InvokeCommand {
  const payload = Buffer.from(JSON.stringify(event));
  if (payload.length > MAX_PAYLOAD_BYTES) throw new Error('its input is over 6 MB. Pass large data as a file.');
  const command = new InvokeCommand({ FunctionName: functionName, Payload: payload });
  command.middlewareStack.add(
    (next) => (args) => {
      beforeSending();
      return next(args);
    },
    { step: 'deserialize', priority: 'low' },
  );
  return command;
}

function brokenConnection(error: unknown): Invocation {
  return { kind: 'lost', cause: 'connection', message: `No reply came from Lambda: ${messageOf(error)}` };
}
