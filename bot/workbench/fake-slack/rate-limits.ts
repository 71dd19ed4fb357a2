import type { SiteSettings } from './site.ts';

/** `burst` calls can be made at once, and `calls` more are allowed as each `everyMs` ends. */
interface Limit {
  calls: number;
  everyMs: number;
  burst: number;
}

const perMinute = (calls: number, burst = calls): Limit => ({ calls, everyMs: 60_000, burst });

/** Slack promises at least these, for each method across the workspace. It does not say how large a burst may be. */
const TIERS = {
  1: perMinute(1, 5),
  2: perMinute(20),
  3: perMinute(50),
  4: perMinute(100),
  /** Slack says "several hundred" or "hundreds" a minute. */
  special: perMinute(300),
};
const POSTS_IN_A_CHANNEL: Limit = { calls: 1, everyMs: 1_000, burst: 20 };

export type Tier = keyof typeof TIERS;

/** Decides which Web API calls are over Slack's limits. */
export class RateLimits {
  readonly #settings: Pick<SiteSettings, 'rateSpeed'>;
  readonly #allowances = new Map<string, { left: number; sinceMs: number }>();

  constructor(settings: Pick<SiteSettings, 'rateSpeed'>) {
    this.#settings = settings;
  }

  /** Counts the call, or else returns its Retry-After in seconds. */
  take(method: string, tier: Tier, channel?: string): number | undefined {
    if (this.#settings.rateSpeed === Infinity) return undefined;
    const allowances = [this.#allowance(method, TIERS[tier])];
    if (method === 'chat.postMessage') allowances.push(this.#allowance(`${method} ${channel}`, POSTS_IN_A_CHANNEL));
    const waitMs = Math.max(...allowances.map(({ waitMs }) => waitMs));
    if (waitMs > 0) return Math.ceil(waitMs / 1000);
    for (const { kept } of allowances) kept.left -= 1;
    return undefined;
  }

  #allowance(key: string, { calls, everyMs, burst }: Limit): { kept: { left: number }; waitMs: number } {
    const nowMs = performance.now();
    const periodMs = everyMs / this.#settings.rateSpeed;
    const { left, sinceMs } = this.#allowances.get(key) ?? { left: burst, sinceMs: nowMs };
    const periods = Math.floor((nowMs - sinceMs) / periodMs);
    const kept = { left: Math.min(burst, left + periods * calls), sinceMs: sinceMs + periods * periodMs };
    if (kept.left === burst) kept.sinceMs = nowMs;
    this.#allowances.set(key, kept);
    return { kept, waitMs: kept.left > 0 ? 0 : kept.sinceMs + periodMs - nowMs };
  }
}
