import { backoffMs } from '../../backoff.ts';
import { evaluate } from '../../catalog/templates/expressions.ts';
import type { AskSpec, CallSpec, OnError } from '../../catalog/templates/step-spec.ts';
import { say, type Words } from '../../language/line.ts';
import type { Result, RunEvent } from '../record/events.ts';
import type { Notice } from '../record/notices.ts';
import type { Run, Step } from '../record/run.ts';
import { nextTry } from './decide-waits.ts';
import { GIVING_WAY, ON_ERROR, PATIENCE, reasonToRepeat, TAKING_TURNS } from './failure-policy.ts';
import { scopeFor } from './scope.ts';

/** What follows a call that did not succeed. With `mayProceed` false the run has halted, and nothing starts again. */
export function afterFault(run: Run, step: Step, mayProceed: boolean, now: number): RunEvent[] {
  const { fault, claim, message } = step;
  const spec = step.spec as CallSpec | AskSpec;
  const isPolling = step.handle !== undefined;
  const trouble = (unknown: boolean): RunEvent[] => [
    { type: 'prompted', kind: 'trouble', step: spec.name, unknown, message },
  ];

  const reason = fault && reasonToRepeat(step, fault);
  if (reason && (mayProceed || isPolling)) {
    return [{ type: 'step_deferred', step: spec.name, until: now + delayMs(step, fault, reason), message, reason }];
  }

  const mayHaveActed = claim !== undefined && claim.effect !== 'none' && (isPolling || fault?.kind === 'lost');
  if (mayHaveActed && (isPolling || !claim.repeatable)) return trouble(true);
  if (!mayProceed || run.cancelled) return fail(step, message, spec.onError === 'rollback' ? 'rollback' : 'fail');
  if (fault?.kind === 'gone') return trouble(false);

  const remedy = remedyFor(run, step, spec, now);
  if (remedy) return [remedy];
  return ON_ERROR[spec.onError ?? 'fail'].pauses ? trouble(false) : fail(step, message);
}

/** Once retries are spent: the next try of an `until`, or else the fallback. */
function remedyFor(run: Run, step: Step, spec: CallSpec | AskSpec, now: number): RunEvent | undefined {
  const { fault, message } = step;
  // What is waited for may well be down meanwhile. A call that is wrong, or not allowed, will stay so.
  const mayPass = fault?.kind !== 'unmet' && ![400, 401, 403].includes(step.code ?? 0);
  const again = spec.kind === 'call' && spec.until && mayPass && nextTry(run, step, spec.until, now);
  if (again) return again;

  if (spec.kind === 'ask' && spec.call) return { type: 'step_fell_back', step: spec.name, spec: spec.call };
  const { fallback } = spec;
  // A refusal on rights is final: a fallback must not be a way around it.
  return fallback && step.code !== 403 ? fallBack(run, spec, fallback, message) : undefined;
}

/** Closes a failed step as its `on_error` says. */
export function fail({ spec }: Step, message: Words, onError?: OnError): RunEvent[] {
  const call = spec.kind === 'each' ? spec.call : spec;
  const { step: status, halt } = ON_ERROR[onError ?? ('onError' in call ? call.onError : undefined) ?? 'fail'];
  const closed: RunEvent = { type: 'step_closed', step: spec.name, status, message, cause: 'failure' };
  return halt ? [closed, { type: 'halted', kind: halt, message: '' }] : [closed];
}

/** What follows a chore, or a check by the gate, that threw. */
export function afterOwnFault({ faults }: Run, reason: Words, now: number): RunEvent {
  return { type: 'held', reason, until: now + backoffMs(PATIENCE.chore, faults), fault: true };
}

/** When to try a message again. Undefined once it is given up. */
export function afterFailedPost(attempts: number, now: number): number | undefined {
  return attempts < PATIENCE.post.times ? now + backoffMs(PATIENCE.post, attempts - 1) : undefined;
}

/** When to try a message that a rate limit put off. `chance`, from 0 to 1, keeps those that wait from coming together. */
export function afterLimitedPost(run: Run, { key, kind }: Notice, allowedAt: number, chance: number): number {
  const spread = kind === 'final_receipt' ? GIVING_WAY : TAKING_TURNS;
  return allowedAt + Math.round(chance * backoffMs(spread, run.deliveries.get(key)?.waits ?? 0));
}

function delayMs({ setbacks }: Step, fault: Result, reason: keyof Step['setbacks']): number {
  const askedMs = fault.kind === 'not_started' ? fault.retryAfterMs : undefined;
  return askedMs ?? backoffMs(PATIENCE[reason], setbacks[reason]);
}

function fallBack(
  run: Run,
  failed: CallSpec | AskSpec,
  fallback: NonNullable<CallSpec['fallback']>,
  failure: Words,
): RunEvent {
  const spec = failed as CallSpec;
  if ('value' in fallback) {
    const output = evaluate(fallback.value, scopeFor(run, fallback.value, spec.each));
    return {
      type: 'step_closed',
      step: spec.name,
      status: 'completed',
      message: say('step.fallbackValue', { failure }),
      output,
    };
  }
  const { skill, input = spec.input } = fallback;
  const replacement = { ...spec, skill, input, if: undefined, fallback: undefined, until: undefined, maxRetries: 0 };
  return { type: 'step_fell_back', step: spec.name, spec: replacement };
}
