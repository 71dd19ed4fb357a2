import { setTimeout as sleep } from 'node:timers/promises';
import { type Backoff, backoffMs } from './backoff.ts';

/** Rides out a short fault in place. An error that does not `mayPass`, or that outlasts the retries, is thrown. */
export async function retrying<Value>(
  attempt: () => Promise<Value>,
  policy: Backoff & { retries: number },
  mayPass = (_error: unknown): boolean => true,
): Promise<Value> {
  for (let retry = 0; ; retry++) {
    try {
      return await attempt();
    } catch (error) {
      if (retry === policy.retries || !mayPass(error)) throw error;
      await sleep(backoffMs(policy, retry));
    }
  }
}
