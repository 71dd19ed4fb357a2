import { blockedSteps } from './blocked.ts';
import { newStep } from './fold-step.ts';
import { followsItsTemplate, isInDoubt, isOver, isPassed, type Run, type Step, stepNamed, wasUnderWay } from './run.ts';

/** A failed run goes on after a retry, a skip or a resume. If it has work left, its `finally` steps run again. */
export function reopen(run: Run): void {
  run.outcome = undefined;
  run.faults = 0;
  run.cancelled = false;
  if (run.halt?.kind === 'rollback') return;
  run.halt = undefined;
  if (run.rounds.at(-1)?.failure) run.rounds.pop();
  run.resumedAfter = run.rounds.length;

  const blocked = blockedSteps(run);
  const steps = [...run.steps.values()];
  if (!steps.some((step) => isWorkLeft(step) && !blocked.has(step.spec.name))) return;
  const cleanup = steps.filter((step) => step.spec.finally && !isFinished(run, step));
  if (cleanup.some(hasActed)) spendApprovals(run);
  for (const { spec, consents, generation } of cleanup) {
    if (spec.kind === 'call' && spec.each) run.steps.delete(spec.name);
    else run.steps.set(spec.name, { ...newStep(run, spec, generation + 1), consents });
  }
}

/** An inner template that has run to its end keeps its clean-up, whatever the rest of the run does. */
function isFinished(run: Run, step: Step): boolean {
  const whole = step.spec.kind === 'call' && step.spec.each ? stepNamed(run, step.spec.each.parent) : step;
  return isPassed(whole) && followsItsTemplate(run, whole);
}

function hasActed(step: Step): boolean {
  return (
    isInDoubt(step) || wasUnderWay(step) || (step.phase === 'completed' && (step.claim?.effect ?? 'none') !== 'none')
  );
}

/**
 * An approval covers one occurrence of an effect. All that remains is asked about afresh, and not just the clean-up,
 * so that no more work is done before its clean-up has been approved again.
 */
function spendApprovals(run: Run): void {
  for (const step of run.steps.values()) step.consents = [];
  Object.assign(run, { approvedBy: [], isConfirmationSpent: true, authority: undefined });
}

/** A group, a value, or a `for_each` that has made its copies, does nothing of its own. */
function isWorkLeft(step: Step): boolean {
  return !step.spec.finally && !isOver(step) && !['group', 'value'].includes(step.spec.kind) && !step.members;
}
