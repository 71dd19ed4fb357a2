import { openPrompts, type Run, type Step } from '../record/run.ts';
import { isMadeGood } from './ending.ts';

/** Planning failed, and nothing that the plan had done has been undone since. */
export function canPlanOn({ outcome, undoing, rounds, steps }: Run): boolean {
  const isIntact = !undoing && [...steps.values()].every(({ phase }) => phase !== 'undone');
  return outcome?.status === 'failed' && rounds.at(-1)?.failure !== undefined && isIntact;
}

/** The steps that wait on a person, or that failed a run which nothing has undone. After a rollback: its undos. */
export function steerableSteps(run: Run): string[] {
  if (!run.outcome) return openPrompts(run).flatMap(({ prompt }) => (prompt.kind === 'trouble' ? [prompt.step] : []));
  if (run.outcome.status !== 'failed' || run.undoing) return [];
  const steps = [...run.steps.values()];
  const isRollback = run.halt?.kind === 'rollback';
  if (!isRollback && steps.some((step) => step.phase === 'undone')) return [];
  return steps
    .filter(({ phase }) => phase === 'failed' || phase === 'paused' || phase === 'unknown')
    .filter((step) => (isRollback ? isUndo(step) : !isMadeGood(step, steps)))
    .map(({ spec }) => spec.name);
}

export function isUndo({ spec }: Step): boolean {
  return spec.kind === 'call' && spec.undoes !== undefined;
}
