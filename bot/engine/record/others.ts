import type { Run } from './run.ts';

export const USER_EXPORT = 'audit.user_export';

/** Who, beside its requester, approved, answered, steered or rated a run, was refused in it, or had their data exported or a token made or revoked by it. */
export function othersIn(run: Run): string[] {
  const people = [
    ...run.prompts.map(({ closed }) => closed?.by),
    ...run.acts.map(({ by }) => by),
    ...Object.keys(run.ratings),
    ...exportedBy(run),
    run.request.recordAbout,
  ];
  return [...new Set(people.flatMap((id) => (id && id !== run.request.user ? [id] : [])))];
}

/** The people whose data lies in this run's files. */
export function exportedBy({ steps }: Run): string[] {
  return [...steps.values()].flatMap(({ spec, input }) =>
    spec.kind === 'call' && spec.skill.startsWith(`${USER_EXPORT}@`) && input ? [String(input.user)] : [],
  );
}
