import { durationMs } from '../../catalog/templates/duration.ts';
import { asText, holds } from '../../catalog/templates/expressions.ts';
import { type CallSpec, type EachSpec, MAX_STEPS } from '../../catalog/templates/step-spec.ts';
import { WordedError, wordsOf } from '../../errors.ts';
import { list, say } from '../../language/line.ts';
import { startOf } from '../../shorten.ts';
import type { RunEvent } from '../record/events.ts';
import { hasOpenPrompt, isOver, isPassed, type Run, type Step, stepNamed } from '../record/run.ts';
import { type Action, type Moment, record } from './action.ts';
import { afterFault, fail } from './decide-failure.ts';
import { closeValue } from './decide-value.ts';
import { awaitAnswer, awaitCondition } from './decide-waits.ts';
import { whileAsking } from './mid-call.ts';
import { missingResults } from './missing-results.ts';
import { evaluateIn, scopeFor } from './scope.ts';

/** Whether the run must wait for this step. The graph has no cycles, so when no step is busy, none can ever move. */
export function isBusy(run: Run, step: Step): boolean {
  switch (step.phase) {
    case 'calling':
    case 'polling':
    case 'faulted':
      return true;
    case 'pending':
      return mayProceed(run, step) && isReady(run, step);
    case 'open':
      return mayProceed(run, step) && (!step.members || step.members.every((name) => isPassed(stepNamed(run, name))));
    case 'paused':
    case 'unknown':
      return !run.halt || hasOpenPrompt(run, step.spec.name);
    default:
      return false;
  }
}

/** The next moves of these steps. Something to record comes alone, since it may change what the others should do. */
export function movesOfSteps(run: Run, steps: Step[], moment: Moment): Action[] {
  const calls: Action[] = [];
  const room = new Map<string, number>();
  for (const step of steps) {
    if (!isBusy(run, step)) continue;
    const move = moveOrFailure(run, step, moment);
    if (Array.isArray(move)) return move.map(record);
    if (move && (step.phase !== 'pending' || takeRoom(run, step, room))) calls.push(move);
  }
  return calls;
}

function mayProceed(run: Run, step: Step): boolean {
  return !run.halt || step.isCleanup;
}

/** A `finally` step waits only for other `finally` steps, and runs however they ended. */
function isReady(run: Run, { needs, isCleanup, spec }: Step): boolean {
  return needs.every((name) => {
    const need = stepNamed(run, name);
    return isCleanup && spec.finally ? !need.spec.finally || isOver(need) || need.phase === 'unknown' : isPassed(need);
  });
}

/** Keeps the copies of a `for_each` within its concurrency. */
function takeRoom(run: Run, { spec }: Step, room: Map<string, number>): boolean {
  if (spec.kind !== 'call' || !spec.each) return true;
  const { spec: parent, members = [] } = stepNamed(run, spec.each.parent);
  const underWay = (): number =>
    members.filter((name) => ['calling', 'polling', 'unknown'].includes(stepNamed(run, name).phase)).length;
  const free = room.get(parent.name) ?? (parent as EachSpec).concurrency - underWay();
  room.set(parent.name, free - 1);
  return free > 0;
}

/** An expression that throws fails its step. Were it to escape, it would throw again at every turn. */
function moveOrFailure(run: Run, step: Step, moment: Moment): RunEvent[] | Action | undefined {
  try {
    return moveOf(run, step, moment);
  } catch (error) {
    return fail(step, wordsOf(error));
  }
}

function moveOf(run: Run, step: Step, moment: Moment): RunEvent[] | Action | undefined {
  const { name } = step.spec;
  const isDue = (step.dueAt ?? 0) <= moment.now;
  switch (step.phase) {
    case 'pending':
      return isDue ? begin(run, step, moment) : undefined;
    case 'open':
      return isDue ? carryOn(run, step, moment) : undefined;
    case 'polling':
      if (step.asking) return whileAsking(run, step, step.asking, moment);
      if (run.cancelled && !step.cancelRefused && !step.isCleanup) return { do: 'call', step: name, op: 'cancel' };
      return isDue ? { do: 'call', step: name, op: 'poll' } : undefined;
    case 'calling': {
      const { claim } = step;
      if (!claim || claim.worker === run.lease?.worker || claim.deadline > moment.now) return undefined;
      const result = { kind: 'lost', cause: 'worker', message: say('step.workerLost') } as const;
      return [{ type: 'step_returned', step: name, serial: claim.serial, result }];
    }
    case 'faulted':
      return afterFault(run, step, mayProceed(run, step), moment.now);
    default: {
      const trouble = { step: name, unknown: step.phase === 'unknown', message: step.message };
      return hasOpenPrompt(run, name) ? undefined : [{ type: 'prompted', kind: 'trouble', ...trouble }];
    }
  }
}

function begin(run: Run, step: Step, { now }: Moment): RunEvent[] | Action | undefined {
  const { spec } = step;
  const { name } = spec;
  const each = spec.kind === 'call' ? spec.each : undefined;
  if (spec.if !== undefined && !holds(spec.if, scopeFor(run, spec.if, each))) {
    return [{ type: 'step_closed', step: name, status: 'skipped', message: say('step.conditionFalse') }];
  }
  switch (spec.kind) {
    case 'call':
      return hasOpenPrompt(run, name) ? undefined : { do: 'call', step: name, op: spec.undoes ? 'undo' : 'run' };
    case 'each':
      return expand(run, spec);
    case 'value':
      return [closeValue(run, spec)];
    case 'sleep':
      return [{ type: 'step_started', step: name, until: now + durationMs(evaluateIn(run, spec.duration)) }];
    default:
      return [{ type: 'step_started', step: name, members: spec.kind === 'group' ? spec.members : undefined }];
  }
}

function carryOn(run: Run, step: Step, moment: Moment): RunEvent[] | Action | undefined {
  const { spec, members = [] } = step;
  if (spec.kind === 'sleep')
    return [{ type: 'step_closed', step: spec.name, status: 'completed', message: say('step.waited'), output: {} }];
  if (spec.kind === 'ask') return awaitAnswer(run, spec, moment);
  if (spec.kind === 'call' && spec.until) return awaitCondition(run, step, spec.until, moment.now);

  const missing = members.filter((name) => stepNamed(run, name).phase !== 'completed');
  const count = { done: members.length - missing.length, all: members.length };
  const message = missing.length > 0 ? say('step.gatheredWithout', { ...count, missing }) : say('step.gathered', count);
  return [{ type: 'step_closed', step: spec.name, status: 'completed', message, gathers: true }];
}

/** The copies of a `for_each` over a list that is known. A null, such as a skipped step's output, is an empty list. */
export function copiesOf(run: Run, spec: EachSpec): CallSpec[] {
  const items = evaluateIn(run, spec.items) ?? [];
  if (!Array.isArray(items)) throw new WordedError(say('step.notAList', { value: startOf(asText(items), 80) }));
  if (run.steps.size + items.length > MAX_STEPS) {
    throw new WordedError(say('step.tooManyItems', { count: items.length, most: MAX_STEPS }));
  }
  return items.map((item, index) => ({
    ...spec.call,
    name: `${spec.name}[${index}]`,
    needs: spec.needs,
    finally: spec.finally,
    each: { parent: spec.name, item, index },
  }));
}

function expand(run: Run, spec: EachSpec): RunEvent[] {
  const steps = copiesOf(run, spec);
  const missing = steps.length === 0 && spec.effect && spec.effect !== 'none' ? missingResults(run, spec) : [];
  if (missing.length > 0) {
    const message = say('step.lacksResult', { steps: list('comma', missing) });
    return [{ type: 'step_closed', step: spec.name, status: 'skipped', cause: 'failure', message, gathers: true }];
  }
  return [
    { type: 'steps_added', steps },
    { type: 'step_started', step: spec.name, members: steps.map((copy) => copy.name) },
  ];
}
