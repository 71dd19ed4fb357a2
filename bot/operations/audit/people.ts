import { USER_EXPORT } from '../../engine/record/others.ts';
import type { Run } from '../../engine/record/run.ts';

export const USER_ERASE = 'audit.user_erase';
export const SEARCH_EXPORT = 'audit.search_export';
export const RETENTION = 'audit.retention';

/** The record of an export, an erasure or a retention. It holds only ids and counts, and outlives any erasure. */
function isAuditRecord({ request: { ask } }: Run): boolean {
  return (
    ask.kind === 'skill' && [USER_EXPORT, SEARCH_EXPORT, USER_ERASE, RETENTION].includes(ask.skill.replace(/@.*/, ''))
  );
}

/** The person asked for the run, or answered its question, so that any of its steps may repeat what they gave. */
export function holdsWordsOf(run: Run, user: string): boolean {
  const hasAnswered = run.prompts.some(({ closed }) => closed?.how === 'answered' && closed.by === user);
  return !isAuditRecord(run) && (run.request.user === user || hasAnswered);
}
