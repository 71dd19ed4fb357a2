import { validate } from '../../catalog/arguments/validate.ts';
import { isUndo, steerableSteps } from '../decide/steerable.ts';
import type { RunEvent } from '../record/events.ts';
import { statusOf, stepStatusOf } from '../record/status.ts';
import { no, type Ruling, type Steerer, type Steering, yes } from './steering.ts';

export function chooseForStep(steerer: Steerer, steering: Extract<Steering, { step: string }>): Ruling {
  const { run, person } = steerer;
  const { do: choice, step: name, output, source } = steering;
  const step = run.steps.get(name);
  const steerable = steerableSteps(run);
  if (!steerable.includes(name)) {
    const state = step
      ? `${name} is ${stepStatusOf(run, step)} in a run that is ${statusOf(run)}.`
      : `${run.id} has no step "${name}".`;
    return no(
      `${state} ${steerable.length > 0 ? `You can ${choice}: ${steerable.join(', ')}.` : `There is nothing to ${choice}.`}`,
    );
  }
  if (choice === 'settle' && step?.phase !== 'unknown') return no(`${name} is known to have failed. Retry or skip it.`);
  const schema =
    step?.spec.kind === 'call' && steerer.core.catalog().registry.resolve(step.spec.skill)?.manifest.output;
  const faults = schema && output !== undefined && !isUndo(step) ? validate(schema, output) : [];
  if (faults.length > 0) return no(`That is not an output of ${name}. ${faults.map((it) => it.message).join(' ')}`);
  const message = { retry: `Retrying ${name}.`, skip: `Skipping ${name}.`, settle: `${name} counts as done.` }[choice];
  return yes(
    message,
    { type: 'step_steered', step: name, by: person.id, choice, output, source },
    ...confirmation(steerer, steering.confirm),
  );
}

export function confirmation({ run, person }: Steerer, confirm: boolean | undefined): RunEvent[] {
  const mayConfirm = person.id === run.request.user || person.kind === 'operator';
  return confirm && mayConfirm ? [{ type: 'confirmed', by: person.id }] : [];
}
