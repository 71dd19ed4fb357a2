import { isConfirmed, type Run, type Step } from '../record/run.ts';
import { lastingEffects } from './undo.ts';

/** The run has just been approved, and what its `finally` steps may do has yet to be fixed. */
export function lacksAuthority(run: Run): boolean {
  if (run.authority || run.halt || !isApproved(run)) return false;
  return [...run.steps.values()].some(({ spec }) => spec.finally);
}

/** Approved clean-up that has not happened and will not by itself, of which the admins do not know yet. */
export function unreportedCleanup(run: Run): Step[] {
  const lasting = run.halt?.kind === 'rollback' ? lastingEffects(run) : [];
  const lacksUndo = ({ spec }: Step): boolean =>
    lasting.some(({ step, kind }) => kind === 'no_result' && step === spec.name);
  const hasBegun = (): boolean => [...run.steps.values()].some(({ attempts }) => attempts > 0);
  const isOwed = ({ isCleanup, spec, effect, bypass }: Step): boolean =>
    isCleanup &&
    (bypass?.kind !== 'unapproved' || hasBegun()) &&
    (spec.kind === 'call' || spec.kind === 'each') &&
    effect !== 'none' &&
    (!spec.finally || isApproved(run));
  return [...run.steps.values()].filter(
    (step) => !step.isReported && (lacksUndo(step) || (isOwed(step) && isStuck(step))),
  );
}

function isApproved(run: Run): boolean {
  return isConfirmed(run) || run.approvedBy.includes('requester');
}

/** A step that a person skipped or settled was reported when it came to them. */
function isStuck({ phase, bypass }: Step): boolean {
  return phase === 'failed' || phase === 'paused' || phase === 'unknown' || (bypass !== undefined && !('by' in bypass));
}
