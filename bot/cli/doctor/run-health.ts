import { newRunId } from '../../engine/record/request.ts';
import type { Progress } from '../../operations/showing.ts';
import { withSession } from '../session.ts';
import { type CheckResult, failed } from './examination.ts';
import { checkHealth, HEALTH_SKILL } from './health.ts';

/** A worker that is broken never ends the run. One that has begun it gets the health skill's own time limit. */
const PATIENCE_MS = { toBegin: 60_000, toEnd: 360_000 };

/** An ordinary run, so each skill is reached through the gate, and the check is in the audit log. */
export function runHealth(): Promise<CheckResult[]> {
  const id = newRunId();
  return withSession(async (session) => {
    const named = { kind: 'skill', name: HEALTH_SKILL } as const;
    const started = await session.operations.start({ id }, named, {});
    if (!started.ok) return [failed(String(started.message))];

    const startedAt = Date.now();
    let progress: Progress | undefined;
    while (!progress?.isAtRest) {
      const hasBegun = Object.keys(progress?.view.steps ?? {}).length > 0;
      if (Date.now() - startedAt > (hasBegun ? PATIENCE_MS.toEnd : PATIENCE_MS.toBegin)) {
        return [failed(`The bot has not ${hasBegun ? 'ended' : 'begun'} the run ${id}. Search its logs for that id.`)];
      }
      const length = progress?.length ?? 0;
      progress = await session.operations.progress(id, length);
    }
    return checkHealth(progress.view);
  });
}
