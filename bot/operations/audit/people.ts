import type { Run } from '../../engine/record/run.ts';

export const USER_EXPORT = 'audit.user_export';
export const USER_ERASE = 'audit.user_erase';
export const SEARCH_EXPORT = 'audit.search_export';
export const RETENTION = 'audit.retention';

/** Who, beside its requester, approved, answered, steered or rated a run, was refused in it, or had their data exported by it. */
export function othersIn(run: Run): string[] {
  const people = [
    ...run.prompts.map(({ closed }) => closed?.by),
    ...run.acts.map(({ by }) => by),
    ...Object.keys(run.ratings),
    ...exportedBy(run),
  ];
  return [...new Set(people.flatMap((id) => (id && id !== run.request.user ? [id] : [])))];
}

/** The people whose data lies in this run's files. */
export function exportedBy({ steps }: Run): string[] {
  return [...steps.values()].flatMap(({ spec, input }) =>
    spec.kind === 'call' && spec.skill.startsWith(`${USER_EXPORT}@`) && input ? [String(input.user)] : [],
  );
}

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
