import type { FileStep } from './file-schema.ts';
import type { Place, Report } from './read-file.ts';

const KINDS = ['skill', 'template', 'sleep', 'ask', 'parallel'] as const;
const COMPANIONS: [key: keyof FileStep, ...oneOf: (keyof FileStep)[]][] = [
  ['input', 'skill', 'template'],
  ['on_error', 'skill', 'template', 'ask'],
  ['max_retries', 'skill', 'ask'],
  ['retry_timeouts', 'skill'],
  ['fallback', 'skill', 'ask'],
  ['optional', 'skill'],
  ['preapproved', 'skill'],
  ['for_each', 'skill'],
  ['until', 'skill'],
  ['every', 'until'],
  ['max_tries', 'until'],
  ['approval', 'skill', 'template', 'parallel'],
  ['concurrency', 'for_each'],
  ['results', 'parallel'],
];

/** Checks that a step is of one kind, and has only the keys that go with it. */
export function checkKeys(step: FileStep, place: Place, report: Report): void {
  const has = (key: keyof FileStep): boolean => step[key] !== undefined;
  const kinds = KINDS.filter(has);
  if (kinds.length !== 1) {
    report(place, `A step has exactly one of ${KINDS.join(', ')}. ${step.name} has ${kinds.join(' and ') || 'none'}.`);
    return;
  }
  for (const [key, ...oneOf] of COMPANIONS) {
    if (has(key) && !oneOf.some(has)) report([...place, key], `is only for a step with ${oneOf.join(' or ')}.`);
  }
  const { fallback, ask } = step;
  const isSound = fallback?.skill ? fallback.value === undefined : fallback?.value !== undefined && !fallback.input;
  if (fallback && !isSound) report([...place, 'fallback'], 'must be { skill, input } or { value }.');
  if (!ask) return;

  const recovery = (['on_error', 'max_retries', 'fallback'] as const).find(has);
  if (recovery && ask.timeout === undefined) report([...place, recovery], 'is only for a question with a timeout.');
  if (step.on_error === 'fallback' && !fallback)
    report([...place, 'on_error'], 'Add fallback: { skill } or { value }.');
}
