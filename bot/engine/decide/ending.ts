import type { Ending } from '../record/events.ts';
import type { Run, Step } from '../record/run.ts';
import { lastingEffects } from './undo.ts';

/** How a run with nothing left to do ends. */
export function endingOf(run: Run): Ending {
  if (run.halt?.kind === 'rollback') return endingOfRollback(run);
  if (run.halt) return run.halt.kind;
  const ending = endingOfSteps([...run.steps.values()]);
  return ending === 'completed' && run.leftStanding ? 'partial' : ending;
}

/** What a template reads as `run.ok`: the work so far would complete the run. */
export function isOk(run: Run): boolean {
  return !run.halt && endingOfSteps([...run.steps.values()].filter((step) => !step.isCleanup)) === 'completed';
}

/**
 * A template may say that it can do without a step that changes nothing. A change that did not happen, a step that a
 * person gave up on, or a run in which no call worked, is never what was asked for.
 */
export function endingOfSteps(steps: Step[]): 'completed' | 'partial' | 'failed' {
  if (steps.some((step) => step.phase === 'failed' && !isMadeGood(step, steps))) return 'failed';
  const hasWorked = steps.some(
    ({ spec, phase, isCleanup }) =>
      (spec.kind === 'call' || spec.kind === 'ask') && !isCleanup && (phase === 'completed' || phase === 'undone'),
  );
  return steps.some((step) => isMissed(step, hasWorked)) ? 'partial' : 'completed';
}

export function isMissed({ bypass, effect }: Step, hasOtherWorked: boolean): boolean {
  if (!bypass || bypass.kind === 'settled') return false;
  return bypass.kind === 'unapproved' || bypass.by !== undefined || effect !== 'none' || !hasOtherWorked;
}

/** The planner saw the failure, and in a later round called the same skill with success. */
export function isMadeGood({ spec, endedAt = 0 }: Step, steps: Step[]): boolean {
  if (spec.kind !== 'call' || spec.author !== 'model') return false;
  return steps
    .slice(steps.findIndex((step) => step.spec === spec) + 1)
    .some(
      (step) =>
        step.phase === 'completed' &&
        step.spec.kind === 'call' &&
        step.spec.skill === spec.skill &&
        (step.startedAt ?? 0) > endedAt,
    );
}

function endingOfRollback(run: Run): Ending {
  const undos = [...run.steps.values()].filter((step) => step.isCleanup && !step.spec.finally);
  if (undos.some((step) => step.phase !== 'completed')) return 'failed';
  if (lastingEffects(run).length === 0) return 'rolled_back';
  return undos.length > 0 ? 'partly_rolled_back' : 'failed';
}
