import type { CallSpec } from '../../catalog/templates/step-spec.ts';
import { dependentsIn } from '../record/blocked.ts';
import type { Lasting } from '../record/events.ts';
import { isInDoubt, type Run, type Step } from '../record/run.ts';

/** The completed steps that changed something, apart from `finally` steps and undos. */
export function stepsWithEffect(run: Run): Step[] {
  return [...run.steps.values()].filter(
    ({ spec, phase, claim, fault }) =>
      spec.kind === 'call' &&
      !spec.finally &&
      !spec.undoes &&
      phase === 'completed' &&
      !fault &&
      claim &&
      claim.effect !== 'none',
  );
}

/** What would still stand after every undo. A rollback comes before the `finally` steps, and so is not about them. */
export function lastingEffects(run: Run): Lasting[] {
  const effects = new Set(stepsWithEffect(run));
  return [...run.steps.values()].flatMap((step): Lasting[] => {
    const { spec, claim, phase, fault } = step;
    if (step.isCleanup && (!spec.finally || run.halt?.kind === 'rollback')) return [];
    if (isInDoubt(step)) return [{ step: spec.name, kind: 'in_doubt' }];
    if (phase === 'completed' && !fault && claim?.effect === 'irreversible')
      return [{ step: spec.name, kind: 'irreversible' }];
    return effects.has(step) && !canBeUndone(step) ? [{ step: spec.name, kind: 'no_result' }] : [];
  });
}

function canBeUndone({ claim, bypass }: Step): boolean {
  return claim?.effect === 'reversible' && (bypass?.kind !== 'settled' || bypass.hasOutput);
}

/**
 * The steps that reverse a run: one for each reversible step, with the graph's edges turned around. An undo that
 * fails holds back those of the steps that its original was built on. In a rollback they are named `undo:STEP`.
 */
export function undoSteps(run: Run, purpose: 'rollback' | 'undo'): CallSpec[] {
  const reversible = stepsWithEffect(run).filter(canBeUndone);
  const undoName = (name: string): string => (purpose === 'rollback' ? `undo:${name}` : name);
  const builtOn = nearestDependents(run, new Set(reversible.map((step) => step.spec.name)));

  return reversible.toReversed().map(({ spec, input = {}, output }) => ({
    kind: 'call',
    name: undoName(spec.name),
    needs: builtOn(spec.name).map(undoName),
    skill: (spec as CallSpec).skill,
    input,
    author: 'requester',
    onError: 'report',
    maxRetries: 2,
    ...(purpose === 'undo' && termsOf(spec as CallSpec)),
    undoes: { step: spec.name, output },
  }));
}

/** An undo has the rights that its original was lent, and needs the same approvals. */
function termsOf({ templates, approvers, outerApprovers }: CallSpec): Partial<CallSpec> {
  return { templates, approvers, outerApprovers };
}

/** For a step, the closest of `among` that depend on it, directly or through other steps. */
function nearestDependents(run: Run, among: Set<string>): (name: string) => string[] {
  const dependents = dependentsIn(run);
  const known = new Map<string, string[]>();
  const nearest = (name: string): string[] => {
    const found = known.get(name) ?? [
      ...new Set(dependents.get(name)?.flatMap((next) => (among.has(next) ? [next] : nearest(next)))),
    ];
    known.set(name, found);
    return found;
  };
  return nearest;
}

export function hasUndos(run: Run): boolean {
  return stepsWithEffect(run).some(canBeUndone);
}
