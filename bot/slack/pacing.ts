import { setTimeout as sleep } from 'node:timers/promises';
import { type WebAPICallResult, WebAPIRateLimitedError, WebClient } from '@slack/web-api';
import { BusyError } from '../errors.ts';
import { say } from '../language/line.ts';

const MINUTE_MS = 60_000;
/** This is all of Slack's tier 2, and leaves most of tier 3 to the calls that matter. */
const SPARE_CALLS_A_MINUTE = 20;
/** Calls that were refused come back when Retry-After ends, and should then have the method to themselves. */
const GIVING_WAY_MS = 30_000;
/** As long as can be waited within Slack's three seconds for an acknowledgement. */
export const BEFORE_ACK_MS = 1_000;
/** Slack counts by the minute. This is for work that cannot begin again, such as a skill that has had its effect. */
export const WHOLE_WINDOW_MS = 65_000;

/**
 * Slack limits each method for the whole workspace, and workers may share no memory. So a call that matters is always
 * made, and its 429 is a `BusyError`. A call that can be done without asks `takeSpare` first.
 */
export class PacedClient extends WebClient {
  readonly #limitedUntil = new Map<string, number>();
  readonly #spareCallsAt = new Map<string, number[]>();

  override async apiCall(method: string, options?: Record<string, unknown>): Promise<WebAPICallResult> {
    try {
      return await super.apiCall(method, options);
    } catch (error) {
      if (!(error instanceof WebAPIRateLimitedError)) throw error;
      const waitMs = error.retryAfter * 1000;
      this.#limitedUntil.set(method, Date.now() + waitMs);
      throw new BusyError(say('hold.slackLimit'), waitMs);
    }
  }

  isLimited(method: string, marginMs = 0): boolean {
    return Date.now() < (this.#limitedUntil.get(method) ?? 0) + marginMs;
  }

  /** Whether a call that can be done without may be made now. If so, it is counted. */
  takeSpare(method: string): boolean {
    const now = Date.now();
    const recent = (this.#spareCallsAt.get(method) ?? []).filter((at) => at > now - MINUTE_MS);
    if (recent.length >= SPARE_CALLS_A_MINUTE || this.isLimited(method, GIVING_WAY_MS)) return false;
    this.#spareCallsAt.set(method, [...recent, now]);
    return true;
  }
}

/** Sits out rate limits for up to `mostMs` in all, where no run can be parked to do so. */
export async function patiently<Value>(
  call: () => Promise<Value>,
  mostMs: number,
  signal?: AbortSignal,
): Promise<Value> {
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof BusyError)) throw error;
    const waitMs = Math.max(error.retryAfterMs, 100);
    if (waitMs > mostMs) throw error;
    await sleep(waitMs, undefined, { signal });
    return patiently(call, mostMs - waitMs, signal);
  }
}
