/** What each kind of failure leads to. `decide-failure.ts` applies it. */
import type { Backoff } from '../../backoff.ts';
import type { CallSpec, OnError } from '../../catalog/templates/step-spec.ts';
import type { Halt, Result } from '../record/events.ts';
import type { Step } from '../record/run.ts';

interface Consequence {
  /** A person is first asked to retry or skip, unless the run has halted or the fault is in an expression. */
  pauses?: true;
  step: 'failed' | 'skipped';
  /** Without it, the steps that do not need this one go on. */
  halt?: Halt['kind'];
}

/** Once a step's retries and its fallback are spent. */
export const ON_ERROR: Record<OnError, Consequence> = {
  fail: { step: 'failed', halt: 'failed' },
  pause: { step: 'failed', halt: 'failed', pauses: true },
  rollback: { step: 'failed', halt: 'rollback' },
  report: { step: 'failed' },
  skip: { step: 'skipped' },
};

export type Setback = keyof Step['setbacks'] | 'chore' | 'post';

/** A chore or a post makes several calls, so it may fail many times in a row by chance, with nothing down. */
const GENTLY = 1.4;

/** How often each setback is borne in a row, and the waits between. A wait that the other side asks for comes first. */
export const PATIENCE: Record<Setback, Backoff & { times: number }> = {
  /** The call failed and is safe to make again. The step's `max_retries` takes the place of `times`. */
  retry: { times: 0, firstMs: 250, mostMs: 60_000 },
  /** The worker died during a call that is safe to make again. */
  recovery: { times: 5, firstMs: 0 },
  /** The skill is busy, throttled or waking. */
  capacity: { times: 40, firstMs: 250, mostMs: 60_000 },
  /** Work is under way, and asking after it failed. */
  poll: { times: 10, firstMs: 250, mostMs: 60_000 },
  /** Something that the bot itself needs failed, such as Slack's directory or the store. About 13 minutes in all. */
  chore: { times: 28, firstMs: 200, factor: GENTLY, mostMs: 60_000 },
  /** A message did not reach Slack. These come to about a day. */
  post: { times: 165, firstMs: 500, factor: GENTLY, mostMs: 600_000 },
};

/** A rate limit is borne for as long as it lasts. A message waits up to this much longer than Slack asks. */
export const TAKING_TURNS: Backoff = { firstMs: 500, mostMs: 20_000 };
/** The last edit of a receipt shares its limit with the edits that take away live buttons, and lets them go first. */
export const GIVING_WAY: Backoff = { firstMs: 2_000, mostMs: 300_000 };

/** Why the call may be made again, if it may. Nothing that could have had an effect is, unless it is idempotent. */
export function reasonToRepeat(step: Step, fault: Result): keyof Step['setbacks'] | undefined {
  const { maxRetries = PATIENCE.retry.times, retryTimeouts = false } = step.spec as CallSpec;
  const within = (reason: keyof Step['setbacks']): typeof reason | undefined =>
    step.setbacks[reason] < PATIENCE[reason].times ? reason : undefined;
  const retryIf = (isSafe: boolean): 'retry' | undefined =>
    isSafe && step.setbacks.retry < maxRetries ? 'retry' : undefined;
  const repeatable = step.claim?.repeatable ?? false;

  if (step.handle !== undefined) return fault.kind === 'gone' ? undefined : within('poll');
  switch (fault.kind) {
    case 'not_started':
      return fault.retryAfterMs === undefined ? retryIf(true) : within('capacity');
    case 'unmet':
      return retryIf(step.spec.kind === 'ask');
    case 'lost':
      if (repeatable && fault.cause === 'worker') return within('recovery');
      return retryIf(repeatable && (fault.cause !== 'timeout' || retryTimeouts));
    case 'replied': {
      const { code } = fault.reply;
      // A 429 says that this call did nothing. In answer to a poll, the call before it has.
      return retryIf(repeatable ? code === 429 || code >= 500 : code === 429 && step.claim?.op !== 'poll');
    }
    default:
      return undefined;
  }
}
