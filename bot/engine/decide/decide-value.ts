import { validate } from '../../catalog/arguments/validate.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import { asText } from '../../catalog/templates/expressions.ts';
import type { ValueSpec } from '../../catalog/templates/step-spec.ts';
import type { RunEvent } from '../record/events.ts';
import type { Run } from '../record/run.ts';
import { holdsSealed } from '../secrets/sealed.ts';
import { isMissed } from './ending.ts';
import { evaluateIn } from './scope.ts';

/** Closes a step that joins an inner template to the run. Throws if that template cannot take what it is given. */
export function closeValue(run: Run, spec: ValueSpec): RunEvent {
  const closed = { type: 'step_closed', step: spec.name, status: 'completed' } as const;
  const value = evaluateIn(run, spec.value) ?? spec.preset ?? null;
  if (!spec.schema) return { ...closed, message: replyOf(run, spec), output: value };

  const given = Object.fromEntries(Object.entries(value as Input).filter(([, it]) => it !== null));
  const faults = validate(spec.schema, given).filter(({ field }) => !holdsSealed(given[field]));
  if (faults.length > 0) throw new Error(faults.map(({ message }) => message).join(' '));
  return { ...closed, message: '' };
}

/** As at the end of a run, a reply is used only if what it announces has happened. */
function replyOf(run: Run, { reply, needs }: ValueSpec): string {
  if (reply === undefined) return '';
  const names = needs.flatMap((name) => [name, ...(run.steps.get(name)?.members ?? [])]);
  const steps = names.flatMap((name) => run.steps.get(name) ?? []);
  return steps.some((step) => step.phase === 'failed' || isMissed(step, true)) ? '' : asText(evaluateIn(run, reply));
}
