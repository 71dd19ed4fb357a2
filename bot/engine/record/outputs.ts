import { namesShown } from '../../catalog/templates/catalog.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import { filesIn } from '../../store/files/run-files.ts';
import { withoutSealed } from '../secrets/sealed.ts';
import type { Run, Step } from './run.ts';

/** The files that a run's steps made, as against those that they were given. */
export function madeFiles(steps: Step[]): FileRef[] {
  const made = steps.flatMap(({ spec, input, output }) => {
    const given = new Set(filesIn(input).map((file) => file.id));
    return spec.kind === 'call' ? filesIn(output).filter((file) => !given.has(file.id)) : [];
  });
  return filesIn(made);
}

function standingCalls(run: Run): Step[] {
  if (!run.outcome || run.outcome.status.endsWith('rolled_back')) return [];
  return [...run.steps.values()].filter(({ spec, phase }) => spec.kind === 'call' && phase === 'completed');
}

/** The files that go with a run's answer. */
export function shownFiles(run: Run): FileRef[] {
  return withoutSealed(madeFiles(run.project?.show ? shownSteps(run) : standingCalls(run)));
}

/** The steps whose results go with a run's answer: those that its template names, or else those that nothing builds on. */
export function shownSteps(run: Run): Step[] {
  const calls = standingCalls(run);
  if (!run.project) return calls;
  const specs = [...run.steps.values()].map(({ spec }) => spec);
  const shown = new Set(namesShown(specs, run.project.show));
  return calls.filter(({ spec }) => shown.has((spec.kind === 'call' && spec.each?.parent) || spec.name));
}
