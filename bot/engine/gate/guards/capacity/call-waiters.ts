import { say } from '../../../../language/line.ts';
import type { Core } from '../../../core.ts';
import type { RunEvent } from '../../../record/events.ts';
import { appendTo } from '../../../record/open-run.ts';
import type { Run } from '../../../record/run.ts';
import type { CapacityParts } from './capacity.ts';

/** Makes a waiting step due now. Steps of one run that are called at about the same time share one append. */
export function waiterCaller(core: Core): CapacityParts['call'] {
  const batches = new Map<string, { steps: Set<string>; done: Promise<Run | undefined>; isOpen: boolean }>();

  function append(id: string, steps: Set<string>): Promise<Run | undefined> {
    const due = (step: string): RunEvent => ({
      type: 'step_deferred',
      step,
      until: core.now(),
      message: say('gate.turnHasCome'),
      reason: 'capacity',
    });
    return appendTo(core, id, (run) => {
      const batch = batches.get(id);
      if (batch?.steps === steps) batch.isOpen = false;
      return [...steps].filter((step) => isPending(run, step)).map(due);
    });
  }

  return async ({ run: id, step }) => {
    let batch = batches.get(id);
    if (!batch?.isOpen) {
      const steps = new Set<string>();
      const start = (): Promise<Run | undefined> => append(id, steps);
      batch = { steps, isOpen: true, done: (batch?.done ?? Promise.resolve()).then(start, start) };
      batches.set(id, batch);
    }
    batch.steps.add(step);
    const run = await batch.done.finally(() => batches.get(id) === batch && batches.delete(id));
    // A step that the journal does not have yet is being added, and queued, in a write that is still on its way.
    return run !== undefined && (!run.steps.has(step) || isPending(run, step));
  };
}

function isPending(run: Run, name: string): boolean {
  const step = run.steps.get(name);
  return !run.outcome && step?.phase === 'pending' && (!run.halt || step.isCleanup);
}
