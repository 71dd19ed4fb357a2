import { percentile } from '../../../governance/usage/percentile.ts';

/** The latest calls to one version: the milliseconds of each success, and null for each failure. */
export type Samples = (number | null)[];

export interface Trial {
  stable: Samples;
  canary: Samples;
}

const MIN_FAILURES = 3;
/** How many standard errors apart the two rates of failure must be. */
const MIN_Z = 3;
/** A stable version with fewer calls than this is taken to have succeeded in the rest. */
const ASSUMED_CALLS = 10;
const SLOWER = { calls: 8, factor: 2, marginMs: 200 };

/** Why the canary is worse than the stable version, if it clearly is. */
export function faultOfCanary(trial: Trial): string | undefined {
  return failsMore(trial) ?? isSlower(trial);
}

export function failuresIn(samples: Samples): number {
  return samples.filter((sample) => sample === null).length;
}

export function timesIn(samples: Samples): number[] {
  return samples.filter((sample) => sample !== null);
}

/** A test of two proportions, so that an outage which hits both versions condemns neither. */
function failsMore({ stable, canary }: Trial): string | undefined {
  const [bad, usual] = [failuresIn(canary), failuresIn(stable)];
  if (bad < MIN_FAILURES) return undefined;
  const stableCalls = Math.max(stable.length, ASSUMED_CALLS);
  const pooled = (bad + usual) / (canary.length + stableCalls);
  const error = Math.sqrt(pooled * (1 - pooled) * (1 / canary.length + 1 / stableCalls));
  const isWorse = bad / canary.length - usual / stableCalls > MIN_Z * error;
  return isWorse ? `${bad} of its ${canary.length} calls failed, against ${usual} of ${stable.length}` : undefined;
}

/** Medians, since a new version's first calls include its cold starts. */
function isSlower({ stable, canary }: Trial): string | undefined {
  const [times, usualTimes] = [timesIn(canary), timesIn(stable)];
  if (Math.min(times.length, usualTimes.length) < SLOWER.calls) return undefined;
  const [median = 0, usual = 0] = [percentile(times, 50), percentile(usualTimes, 50)];
  const isWorse = median > usual * SLOWER.factor + SLOWER.marginMs;
  return isWorse ? `its median call took ${median} ms, against ${usual} ms` : undefined;
}
