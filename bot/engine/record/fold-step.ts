import type { CallSpec, StepSpec } from '../../catalog/templates/step-spec.ts';
import { isRecord } from '../../is-record.ts';
import { say, type Words } from '../../language/line.ts';
import type { EventOf, Result, RunEvent } from './events.ts';
import { type Bypass, type Run, type Step, stepNamed, wasUnderWay } from './run.ts';

type Replied = Extract<Result, { kind: 'replied' }>;

const DEFAULT_POLL_MS = 5_000;
const MAX_POLL_FLOOR_MS = 300_000;

export function newStep(run: Run, spec: StepSpec, generation = 0): Step {
  const isRollback = spec.kind === 'call' && spec.undoes !== undefined && run.request.ask.kind !== 'undo';
  return {
    spec,
    phase: 'pending',
    isCleanup: isRollback || spec.finally === true,
    needs: spec.needs,
    attempts: 0,
    tries: 0,
    setbacks: noSetbacks(),
    generation,
    consents: [],
    message: '',
    skillMs: 0,
  };
}

/** Folds an event that concerns one step. */
export function applyToStep(run: Run, event: Extract<RunEvent, { type: `step_${string}` }>, at: number): void {
  const step = stepNamed(run, event.step);
  switch (event.type) {
    case 'step_claimed': {
      const { type: _, ...claim } = event;
      Object.assign(step, {
        phase: 'calling',
        claim: { ...claim, worker: run.lease?.worker },
        dueAt: undefined,
        asking: undefined,
      });
      step.input = claim.input ?? step.input;
      step.effect = claim.effect;
      step.startedAt ??= at;
      if (claim.op === 'run' || claim.op === 'undo') step.attempts += 1;
      break;
    }
    case 'step_returned':
      step.effect = event.effect ?? step.effect;
      applyResult(run, step, event, at);
      break;
    case 'step_started':
      Object.assign(step, { phase: 'open', startedAt: at, dueAt: event.until, members: event.members });
      break;
    case 'step_deferred':
      step.phase = step.handle === undefined ? 'pending' : 'polling';
      Object.assign(step, { dueAt: event.until, message: event.message });
      if (event.reason !== 'until') step.setbacks[event.reason] += 1;
      else Object.assign(step, { tries: step.tries + 1, setbacks: noSetbacks(), output: undefined, fault: undefined });
      break;
    case 'step_fell_back':
      run.notes.push(say('step.fellBack', { step: event.step, skill: event.spec.skill, failure: step.message }));
      run.steps.set(event.step, {
        ...newStep(run, event.spec, step.generation + 1),
        claim: step.claim,
        fellBackFrom: (step.spec as CallSpec).skill,
        mayHaveActed: step.mayHaveActed,
        consents: step.consents,
        startedAt: step.startedAt,
      });
      break;
    case 'step_closed':
      step.bypass = bypassOf(step, event);
      Object.assign(step, { phase: event.status, message: event.message, endedAt: at });
      step.output = event.gathers ? gathered(run, step) : event.output;
      break;
    case 'step_steered':
      applyChoice(run, step, event, at);
  }
}

function gathered(run: Run, { spec, members = [], output }: Step): unknown {
  if (spec.kind === 'call') return output;
  const outputs = members.map((name) => [name, stepNamed(run, name).output ?? null] as const);
  return spec.kind === 'each' ? outputs.map(([, output]) => output) : Object.fromEntries(outputs);
}

/** Events without a `cause` may be older than it, and then the step's fault tells. */
function bypassOf(step: Step, { status, cause, message }: EventOf<'step_closed'>): Bypass | undefined {
  if (cause === 'unapproved') return { kind: cause };
  if (status === 'failed' || !(cause ?? step.fault)) return undefined;
  return status === 'skipped'
    ? { kind: 'skipped', failure: message }
    : { kind: 'fallback_value', failure: step.message };
}

function applyResult(run: Run, step: Step, { serial, result }: EventOf<'step_returned'>, at: number): void {
  const awaited = step.phase === 'calling' || step.phase === 'unknown';
  if (serial !== undefined && !(awaited && step.claim?.serial === serial)) return;

  if (result.kind === 'replied') step.skillMs += result.durationMs;
  const succeeded = result.kind === 'replied' && result.reply.code >= 200 && result.reply.code < 300;
  if (serial !== undefined && step.claim?.op === 'cancel') {
    applyCancel(run, step, succeeded ? result : undefined, at);
    return;
  }

  const { code, message } =
    result.kind === 'replied' ? result.reply : { code: codeOf(result), message: faultWords(result) };
  Object.assign(step, { code, message, fault: succeeded ? undefined : result });
  if (result.kind === 'lost' && step.claim?.effect !== 'none') step.mayHaveActed = true;
  if (result.kind === 'refused') step.input = result.input;
  step.moreAccess = moreAccessAfter(step, result, at);
  if (result.kind === 'replied' || 'final' in result) step.handle = undefined;

  if (!succeeded) Object.assign(step, { phase: 'faulted', output: undefined });
  else if (code === 202) awaitPoll(run, step, result, at);
  else succeed(run, step, result.reply.data, at);
}

function moreAccessAfter({ moreAccess }: Step, result: Result, at: number): Step['moreAccess'] {
  if (!('scopes' in result && result.scopes)) return moreAccess;
  return { scopes: [...new Set([...(moreAccess?.scopes ?? []), ...result.scopes])], since: at };
}

/** An invoker describes a loss in English, so another language puts the cause before that. */
function faultWords(result: Exclude<Result, Replied>): Words {
  if (result.kind !== 'lost' || result.cause === 'worker') return result.message;
  return say(`lost.${result.cause}`, { detail: result.message });
}

function succeed(run: Run, step: Step, output: unknown, at: number): void {
  if ((step.spec as CallSpec).until) Object.assign(step, { phase: 'open', output: output ?? null });
  else complete(run, step, output, at);
}

/** Work that the skill could not stop, or is still stopping, is polled to its end. */
function applyCancel(run: Run, step: Step, accepted: Replied | undefined, at: number): void {
  if (accepted && accepted.reply.code !== 202) {
    Object.assign(step, { phase: 'skipped', message: say('step.cancelled'), endedAt: at });
    return;
  }
  Object.assign(step, { phase: 'polling', cancelRefused: true });
  if (accepted) awaitPoll(run, step, accepted, at);
}

function codeOf(result: Exclude<EventOf<'step_returned'>['result'], { kind: 'replied' }>): number {
  if (result.kind === 'refused') return result.code;
  if (result.kind === 'lost') return result.cause === 'timeout' ? 504 : 500;
  return { gone: 404, unmet: 408, not_started: 503 }[result.kind];
}

/** The longer the work has gone on, the less often it is polled, which bounds the events that hours of it take. */
function awaitPoll(run: Run, step: Step, { reply: { data }, ask }: Replied, at: number): void {
  const asking = ask && { question: ask, since: run.length };
  const { handle, retry_after_ms: askedMs } = isRecord(data) ? data : ({} as Record<string, unknown>);
  const floorMs = Math.min((at - (step.startedAt ?? at)) / 20, MAX_POLL_FLOOR_MS);
  const waitMs = Math.max(typeof askedMs === 'number' ? askedMs : DEFAULT_POLL_MS, floorMs);
  Object.assign(step, { phase: 'polling', handle, asking, dueAt: asking ? undefined : at + waitMs });
  step.setbacks.poll = 0;
}

function complete(run: Run, step: Step, output: unknown, at: number): void {
  Object.assign(step, { phase: 'completed', output: output ?? null, endedAt: at });
  // In a rollback the original is in this run. An undo run tells the run that it undoes when it ends.
  if (step.spec.kind === 'call' && step.spec.undoes && run.request.ask.kind !== 'undo') {
    stepNamed(run, step.spec.undoes.step).phase = 'undone';
  }
}

function applyChoice(run: Run, step: Step, { choice, output, by }: EventOf<'step_steered'>, at: number): void {
  // To retry or to settle is to say what happened. To skip is not.
  if (step.phase === 'unknown') step.mayHaveActed = choice === 'skip';
  Object.assign(step, { fault: undefined, dueAt: undefined, endedAt: undefined, tries: 0, setbacks: noSetbacks() });
  if (choice === 'retry') {
    const isRepeat = step.handle === undefined && wasUnderWay(step);
    if (isRepeat) Object.assign(step, { consents: [], repeat: { isConfirmed: false } });
    Object.assign(step, { phase: step.handle === undefined ? 'pending' : 'polling', message: '' });
  } else if (choice === 'skip') {
    step.bypass = { kind: 'skipped', failure: step.message, by };
    Object.assign(step, { phase: 'skipped', message: say('step.skippedByPerson'), endedAt: at });
  } else {
    step.bypass = { kind: 'settled', by, hasOutput: output !== undefined };
    Object.assign(step, { code: 200, message: say('step.settledByPerson') });
    complete(run, step, output, at);
  }
}

function noSetbacks(): Step['setbacks'] {
  return { retry: 0, recovery: 0, capacity: 0, poll: 0 };
}
