/** Steps that wait for something outside: a person's answer, or a condition. */

import { intervalMs } from '../../catalog/templates/duration.ts';
import { asText, holds, textOf } from '../../catalog/templates/expressions.ts';
import type { AskSpec, CallSpec, Until } from '../../catalog/templates/step-spec.ts';
import { say, type Words } from '../../language/line.ts';
import type { EventOf, RunEvent } from '../record/events.ts';
import { answeredValues, openPrompts, type Run, type Step } from '../record/run.ts';
import type { Action, Moment } from './action.ts';
import { evaluateIn, piecesIn, scopeFor } from './scope.ts';

type Question = Extract<EventOf<'prompted'>, { kind: 'question' }>;

export function awaitAnswer(run: Run, spec: AskSpec, moment: Moment): RunEvent[] | Action | undefined {
  const step = spec.name;
  const output = answeredValues(run, step);
  if (output) return [{ type: 'step_closed', step, status: 'completed', message: say('step.answered'), output }];

  const open = openPrompts(run).find(({ prompt }) => prompt.kind === 'question' && prompt.step === step)?.prompt;
  if (open?.kind === 'question') {
    return open.timeout && open.expiresAt <= moment.now
      ? [unmet(step, say('step.noAnswer', { timeout: open.timeout }))]
      : undefined;
  }
  if (run.cancelled) return [{ type: 'step_closed', step, status: 'skipped', message: say('step.notAnswered') }];
  const question = questionOf(run, spec, moment);
  return question.party ? { do: 'ask', question } : [question];
}

function questionOf(run: Run, spec: AskSpec, { now, promptMs }: Moment): Question {
  const pieces = piecesIn(run, spec.question, spec.mentions);
  const timeout = spec.timeout && asText(evaluateIn(run, spec.timeout));
  return {
    type: 'prompted',
    kind: 'question',
    step: spec.name,
    text: textOf(pieces),
    pieces,
    fields: { type: 'object', properties: { value: spec.schema }, required: ['value'] },
    party: spec.to === undefined ? undefined : [evaluateIn(run, spec.to)].flat(2).map(asText).filter(Boolean),
    timeout,
    expiresAt: now + (timeout === undefined ? promptMs : intervalMs(timeout)),
  };
}

/** After a call with an `until` has succeeded. */
export function awaitCondition(run: Run, step: Step, until: Until, now: number): RunEvent[] {
  const { name, each } = step.spec as CallSpec;
  const scope = { ...scopeFor(run, until.condition, each), output: step.output };
  if (holds(until.condition, scope))
    return [{ type: 'step_closed', step: name, status: 'completed', message: step.message, gathers: true }];
  return [
    nextTry(run, step, until, now) ??
      unmet(name, say('step.neverHeld', { tries: step.tries + 1, message: step.message })),
  ];
}

/** Undefined once the tries are spent. The run's version of a skill may have an effect that the loaded one had not. */
export function nextTry(run: Run, step: Step, { every, maxTries }: Until, now: number): RunEvent | undefined {
  const { name, each } = step.spec as CallSpec;
  const tries = step.tries + 1;
  if (tries >= maxTries || step.effect !== 'none') return undefined;
  const until = now + intervalMs(evaluateIn(run, every, each));
  return {
    type: 'step_deferred',
    step: name,
    until,
    message: say('step.try', { tries, most: maxTries, message: step.message }),
    reason: 'until',
  };
}

/** Fails a wait as a call would fail, so that the step's retries, fallback and `on_error` apply. */
export function unmet(step: string, message: Words): RunEvent {
  return { type: 'step_returned', step, result: { kind: 'unmet', message }, effect: 'none' };
}
