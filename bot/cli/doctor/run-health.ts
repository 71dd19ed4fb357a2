import { newRunId } from '../../engine/record/request.ts';
import { withSession } from '../session.ts';
import { type CheckResult, failed } from './examination.ts';
import { checkHealth, HEALTH_SKILL } from './health.ts';
import { runAtRest } from './waiting.ts';

/** A little over the health skill's own time limit. */
const PATIENCE_MS = 360_000;

/** An ordinary run, so each skill is reached through the gate, and the check is in the audit log. */
export function runHealth(): Promise<CheckResult[]> {
  const id = newRunId();
  return withSession(async (session) => {
    const named = { kind: 'skill', name: HEALTH_SKILL } as const;
    const started = await session.operations.start({ id, isCheck: true }, named, {});
    if (!started.ok) return [failed(String(started.message))];
    return checkHealth((await runAtRest(session, id, PATIENCE_MS)).view);
  });
}
