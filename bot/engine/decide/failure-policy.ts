/** What each kind of failure leads to. `decide-failure.ts` applies it. */
import type { Backoff } from '../../backoff.ts';
import type { OnError } from '../../catalog/templates/step-spec.ts';
import type { Halt } from '../record/events.ts';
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
  /** Something that the bot itself needs failed, such as Slack's directory or the store. */
  chore: { times: 12, firstMs: 500, mostMs: 300_000 },
  /** A message did not reach Slack. These come to about a day. */
  post: { times: 150, firstMs: 500, mostMs: 600_000 },
};
