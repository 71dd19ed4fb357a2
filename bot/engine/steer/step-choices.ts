import { validate } from '../../catalog/arguments/validate.ts';
import { list, say } from '../../language/line.ts';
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
      ? say('steer.stepState', {
          step: name,
          status: say(`status.${stepStatusOf(run, step)}`),
          runStatus: say(`status.${statusOf(run)}`),
        })
      : say('steer.noStep', { run: run.id, step: name });
    return no(
      list('sentences', [
        state,
        steerable.length > 0 ? say('steer.youCan', { choice, steps: steerable }) : say('steer.nothingTo', { choice }),
      ]),
    );
  }
  if (choice === 'settle' && step?.phase !== 'unknown') return no(say('steer.knownToHaveFailed', { step: name }));
  const schema =
    step?.spec.kind === 'call' && steerer.core.catalog().registry.resolve(step.spec.skill)?.manifest.output;
  const faults = schema && output !== undefined && !isUndo(step) ? validate(schema, output) : [];
  if (faults.length > 0)
    return no(list('sentences', [say('steer.notAnOutput', { step: name }), ...faults.map((it) => it.message)]));
  return yes(
    say(`steer.${choice}`, { steps: name }),
    { type: 'step_steered', step: name, by: person.id, choice, output, source },
    ...confirmation(steerer, steering.confirm),
  );
}

export function confirmation({ run, person }: Steerer, confirm: boolean | undefined): RunEvent[] {
  const mayConfirm = person.id === run.request.user || person.kind === 'operator';
  return confirm && mayConfirm ? [{ type: 'confirmed', by: person.id }] : [];
}
