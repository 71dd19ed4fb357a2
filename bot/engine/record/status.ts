import { type Language, say, word } from '../../language/line.ts';
import { startOf } from '../../shorten.ts';
import { withoutSealed } from '../secrets/sealed.ts';
import type { Ending } from './events.ts';
import { isOver, openPrompts, type Run, type Step, stepNamed } from './run.ts';

export type RunStatus = 'running' | 'waiting' | 'cancelling' | Ending;
export type StepStatus = 'pending' | 'running' | 'waiting' | 'completed' | 'failed' | 'skipped' | 'unknown' | 'undone';

/** A run is `waiting` when it needs a person. One that sleeps, polls or queues for a lock is `running`. */
export function statusOf(run: Run): RunStatus {
  if (run.outcome) return run.outcome.status;
  if (openPrompts(run).length > 0) return 'waiting';
  return run.cancelled ? 'cancelling' : 'running';
}

/** A follow-up in its thread would soon have a result to build on. A project may take long, so none waits for one. */
export function keepsFollowersWaiting(run: Run): boolean {
  return !run.project && statusOf(run) === 'running';
}

export function stepStatusOf(run: Run, step: Step): StepStatus {
  const { phase } = step;
  if (phase === 'completed' && isWhollySkipped(run, step)) return 'skipped';
  if (phase === 'unknown' || isOver(step)) return phase as StepStatus;
  if (phase === 'paused') return 'failed';
  if (run.outcome) return hasFailed(run, step) ? 'failed' : 'skipped';
  if (isAwaitingPerson(run, step)) return 'waiting';
  return phase === 'pending' && step.attempts === 0 ? 'pending' : 'running';
}

/** A `for_each` or a group in which every call failed and was passed over. */
function isWhollySkipped(run: Run, { members = [] }: Step): boolean {
  return members.length > 0 && members.every((name) => run.steps.get(name)?.bypass?.kind === 'skipped');
}

/** A step that was only told to wait its turn has not. */
function hasFailed(run: Run, { fault, members = [] }: Step): boolean {
  if (fault) return fault.kind !== 'not_started' || fault.retryAfterMs === undefined;
  return members.some((name) => run.steps.get(name)?.phase === 'failed');
}

function isAwaitingPerson(run: Run, { spec, phase }: Step): boolean {
  const isReady = (): boolean => spec.needs.every((name) => run.steps.get(name)?.endedAt !== undefined);
  return openPrompts(run).some(({ prompt }) =>
    prompt.kind === 'approval'
      ? phase === 'pending' && prompt.calls.some((call) => call.step === spec.name) && isReady()
      : prompt.step === spec.name,
  );
}

/**
 * In the template's order, with the copies of a `for_each` after it. A rollback's undo that went well shows as its
 * original being `undone`, not as a step of its own.
 */
export function visibleSteps(run: Run): Step[] {
  const isRollback = run.request.ask.kind !== 'undo';
  return [...run.steps.values()].flatMap((step) => {
    const { spec, phase, members = [] } = step;
    if (spec.kind === 'each') return [step, ...members.map((name) => stepNamed(run, name))];
    if (spec.kind === 'value') return spec.template || phase === 'failed' ? [step] : [];
    const isHidden = spec.kind === 'call' && (spec.each || (isRollback && spec.undoes && phase === 'completed'));
    return isHidden ? [] : [step];
  });
}

export function titleOf({ request: { ask }, project }: Run, language: Language = 'en'): string {
  if (project) return project.template;
  switch (ask.kind) {
    case 'text':
      return startOf(withoutSealed(ask.text).replace(/\s+/g, ' ').trim(), 120) || word(say('title.files'), language);
    case 'skill':
      return ask.skill;
    case 'template':
      return ask.template;
    case 'undo':
      return word(say('title.undo', { run: ask.run }), language);
  }
}
