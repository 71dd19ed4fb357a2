import { canPlanOn, steerableSteps } from '../decide/steerable.ts';
import { hasUndos } from '../decide/undo.ts';
import type { Run } from '../record/run.ts';

/** What is worth offering under a run's receipt. Steering checks each again, and who may. */
export interface Offers {
  cancel?: boolean;
  /** Planning failed, or a step that may fare better now. */
  goOn?: 'resume' | 'retry';
  /** The failed steps that a project can go on without. */
  skip: string[];
  undo?: boolean;
  /** Several calls worked together, and no template holds them yet. */
  save?: boolean;
}

export function offersOf(run: Run): Offers {
  if (!run.outcome) return { cancel: !run.cancelled && run.steps.size > 0, skip: [] };
  const failed = steerableSteps(run);
  // A request that was wrong will be wrong again.
  const isWorthRetrying = failed.some((name) => run.project || (run.steps.get(name)?.code ?? 0) >= 429);
  const retry = isWorthRetrying ? 'retry' : undefined;
  return {
    goOn: canPlanOn(run) ? 'resume' : retry,
    skip: run.project && run.halt?.kind !== 'rollback' ? failed : [],
    undo: hasUndos(run),
    save: run.outcome.status === 'completed' && run.request.ask.kind === 'text' && !run.project && run.steps.size > 1,
  };
}
