import { say, type Words } from '../../../language/line.ts';
import type { Tallies } from '../../../store/state/tallies.ts';
import type { Core } from '../../core.ts';

/** In the state table under `rate`, by user: how many requests were let in during each second of the last minute. */
type Window = Record<number, number>;

/** Counts a request, or says why it is one too many. A request that is refused does not count. */
export async function refusalOfRate({ config, now }: Core, tallies: Tallies, user: string): Promise<Words | undefined> {
  const most = config().limits.requests_per_minute;
  const second = Math.floor(now() / 1000);
  let waitSeconds = 0;
  const count = (window: Window = {}): Window => {
    const recent = Object.entries(window).filter(([at]) => Number(at) >= second - 60);
    const isFull = recent.reduce((sum, [, requests]) => sum + requests, 0) >= most;
    waitSeconds = isFull ? Number(recent[0]?.[0]) + 61 - second : 0;
    return isFull ? window : { ...Object.fromEntries(recent), [second]: (window[second] ?? 0) + 1 };
  };
  await tallies.update('rate', user, count, { expiresAt: (second + 61) * 1000 });
  if (waitSeconds === 0) return undefined;
  return say('limit.rate', { most, seconds: waitSeconds });
}
