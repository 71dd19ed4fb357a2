import { setTimeout as sleep } from 'node:timers/promises';
import { InvokeCommand, type LambdaClient, TooManyRequestsException } from '@aws-sdk/client-lambda';
import type { ProcessSkill } from '../../catalog/registry/source.ts';
import { PING } from '../../skill-api/protocol.ts';
import type { Invoker } from './invoker.ts';
import { lambdaInvoker } from './lambda-invoker.ts';

/** One machine keeps an idle function this long. Lambda promises no time, but is commonly seen to keep one a little longer. */
export const STAYS_WARM_MS = 300_000;
/** What Lambda allows a function to start in. */
export const PING_MS = 10_000;
/** In a full account, each place is needed by a real call. */
const REST_WHEN_FULL_MS = 60_000;

export interface SkillFunctions {
  invoke: Invoker<ProcessSkill>;
  warm(skill: ProcessSkill): void;
}

/**
 * Calls skills' functions, and starts them ahead of a call. A ping is sent once and never queued, and the function needs
 * nothing else to answer it. So it holds a place in the account only while that function starts, and cannot deadlock.
 */
export function skillFunctions(client: LambdaClient, nameOf: (skill: ProcessSkill) => string): SkillFunctions {
  const invoke = lambdaInvoker(client, nameOf);
  // By the wall clock, since a frozen function's own timers stand still.
  const usedAt = new Map<string, number>();
  const pings = new Map<string, Promise<unknown>>();
  let restsUntil = 0;

  return {
    warm(skill) {
      const name = nameOf(skill);
      const isWarm = Date.now() - (usedAt.get(name) ?? 0) < STAYS_WARM_MS;
      // A program of a team's own reads its events itself, and might take a ping for a call.
      if (isWarm || Date.now() < restsUntil || skill.source.runtime !== 'typescript') return;
      usedAt.set(name, Date.now());
      const command = new InvokeCommand({ FunctionName: name, Payload: JSON.stringify(PING) });
      const ping = client.send(command, { abortSignal: AbortSignal.timeout(PING_MS) }).catch((error: unknown) => {
        if (error instanceof TooManyRequestsException) restsUntil = Date.now() + REST_WHEN_FULL_MS;
      });
      pings.set(
        name,
        ping.finally(() => pings.delete(name)),
      );
    },

    async invoke(skill, event) {
      const name = nameOf(skill);
      // Sent beside its ping, a call would start a second copy from nothing. It keeps most of its time for its work.
      const ping = pings.get(name);
      const spareMs = (Date.parse(event.context.deadline) - Date.now()) / 4;
      if (ping && spareMs > 0) await Promise.race([ping, sleep(Math.min(spareMs, PING_MS), undefined, { ref: false })]);
      const invocation = await invoke(skill, event);
      if (invocation.kind === 'replied') usedAt.set(name, Date.now());
      return invocation;
    },
  };
}
