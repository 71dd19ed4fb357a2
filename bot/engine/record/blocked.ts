import type { Run } from './run.ts';

/** For each step, those that wait for it. */
export function dependentsIn(run: Run): Map<string, string[]> {
  const dependents = new Map<string, string[]>([...run.steps.keys()].map((name) => [name, []]));
  for (const { spec, members = [] } of run.steps.values()) {
    for (const need of [...spec.needs, ...members]) dependents.get(need)?.push(spec.name);
  }
  return dependents;
}

/** The steps that have failed, and those that can never run because of it. A `finally` step runs regardless. */
export function blockedSteps(run: Run): Set<string> {
  const dependents = dependentsIn(run);
  const blocked = new Set(
    [...run.steps.values()].flatMap(({ spec, phase }) => (phase === 'failed' ? [spec.name] : [])),
  );
  for (const name of blocked) {
    for (const next of dependents.get(name) ?? []) if (!run.steps.get(next)?.spec.finally) blocked.add(next);
  }
  return blocked;
}
