import { list, say, type Words } from '../../language/line.ts';
import { isMadeGood } from '../decide/ending.ts';
import { hasUndos, lastingEffects } from '../decide/undo.ts';
import type { Lasting } from '../record/events.ts';
import { type Bypass, isInDoubt, type Run, type Step } from '../record/run.ts';

/** A way in which a run did other than what was asked, beyond what its failed steps say. These lead its answer. */
export type Shortfall =
  | Lasting
  | ({ step: string } & Bypass)
  /** An effect failed, and the planner then called its skill again, perhaps for something else. */
  | { step: string; kind: 'replanned'; failure: Words };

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
  if (phase === 'failed' && effect !== undefined && effect !== 'none' && isMadeGood(step, steps)) {
    found.push({ step: name, kind: 'replanned', failure });
  }
  return isInDoubt(step) && phase !== 'unknown' ? [...found, { step: name, kind: 'in_doubt' }] : found;
}

export function describeShortfall(shortfall: Shortfall): Words {
  const { step } = shortfall;
  if (shortfall.kind === 'settled' && !shortfall.hasOutput) return say('shortfall.settledWithoutResult', { step });
  if (!('failure' in shortfall)) return say(`shortfall.${shortfall.kind}`, { step });
  const kind = shortfall.kind === 'skipped' && shortfall.by ? 'skippedByPerson' : shortfall.kind;
  return say(`shortfall.${kind}`, { step, failure: shortfall.failure });
}

/** Why a run cannot be undone at all. */
export function reasonNotToUndo(target: Run): Words | undefined {
  if (!target.outcome) return say('undo.cancelFirst', { run: target.id });
  if (hasUndos(target)) return undefined;
  const lasting = lastingEffects(target).slice(0, 10).map(describeShortfall);
  return list('sentences', [say('undo.nothingLeft', { run: target.id }), ...lasting]);
}
