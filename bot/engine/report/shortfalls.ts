import { isMadeGood } from '../decide/ending.ts';
import { hasUndos, lastingEffects } from '../decide/undo.ts';
import type { Lasting } from '../record/events.ts';
import { type Bypass, isInDoubt, type Run, type Step } from '../record/run.ts';

/** A way in which a run did other than what was asked, beyond what its failed steps say. These lead its answer. */
export type Shortfall =
  | Lasting
  | ({ step: string } & Bypass)
  /** An effect failed, and the planner then called its skill again, perhaps for something else. */
  | { step: string; kind: 'replanned'; failure: string };

export function shortfallsOf(run: Run): Shortfall[] {
  const steps = [...run.steps.values()];
  const isUndone = run.halt?.kind === 'rollback' || steps.some(({ phase }) => phase === 'undone');
  const lasting = run.leftStanding ?? (isUndone ? lastingEffects(run).filter(({ kind }) => kind !== 'in_doubt') : []);
  return [...steps.flatMap((step) => shortfallsOfStep(step, steps)), ...lasting];
}

function shortfallsOfStep(step: Step, steps: Step[]): Shortfall[] {
  const { bypass, phase, effect, message: failure } = step;
  const { name } = step.spec;
  const found: Shortfall[] = bypass && phase !== 'undone' ? [{ step: name, ...bypass }] : [];
  if (phase === 'failed' && effect !== 'none' && isMadeGood(step, steps)) {
    found.push({ step: name, kind: 'replanned', failure });
  }
  return isInDoubt(step) && phase !== 'unknown' ? [...found, { step: name, kind: 'in_doubt' }] : found;
}

export function describeShortfall(shortfall: Shortfall): string {
  const { step } = shortfall;
  switch (shortfall.kind) {
    case 'skipped':
      return `${step} was skipped${shortfall.by ? ' by a person, after' : ''}: ${shortfall.failure}`;
    case 'fallback_value':
      return `${step}: Used the fallback value: ${shortfall.failure}`;
    case 'settled':
      return `${step} was settled as done by a person${shortfall.hasOutput ? '' : '. Its result is not known, so it has no undo'}.`;
    case 'unapproved':
      return `${step} was never approved, so it did not run.`;
    case 'replanned':
      return `${step} failed, and its skill was then called again: ${shortfall.failure}`;
    case 'in_doubt':
      return `${step} was cut off, and may have had its effect all the same.`;
    case 'irreversible':
      return `Cannot be undone: ${step}. It still stands.`;
    case 'no_result':
      return `Cannot be undone: ${step}. It still stands, as it was settled without the result that its undo needs.`;
  }
}

/** Why a run cannot be undone at all. */
export function reasonNotToUndo(target: Run): string | undefined {
  if (!target.outcome) return `${target.id} has not ended. Cancel it first.`;
  if (hasUndos(target)) return undefined;
  return [`${target.id} has nothing left to undo.`, ...lastingEffects(target).slice(0, 10).map(describeShortfall)].join(
    ' ',
  );
}
