import { validate } from '../../catalog/arguments/validate.ts';
import { isMadeGood } from '../decide/ending.ts';
import type { RunEvent } from '../record/events.ts';
import { openPrompts, type Run, type Step } from '../record/run.ts';
import { statusOf, stepStatusOf } from '../record/status.ts';
import { type Decision, type Hand, no, type Steering, yes } from './decision.ts';

export function chooseForStep(hand: Hand, steering: Extract<Steering, { step: string }>): Decision {
  const { run, person } = hand;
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
  const schema = step?.spec.kind === 'call' && hand.desk.catalog().registry.resolve(step.spec.skill)?.manifest.output;
  const faults = schema && output !== undefined && !isUndo(step) ? validate(schema, output) : [];
  if (faults.length > 0) return no(`That is not an output of ${name}. ${faults.map((it) => it.message).join(' ')}`);
  const message = { retry: `Retrying ${name}.`, skip: `Skipping ${name}.`, settle: `${name} counts as done.` }[choice];
  return yes(
    message,
    { type: 'step_steered', step: name, by: person.id, choice, output, source },
    ...confirmation(hand, steering.confirm),
  );
}

export function confirmation({ run, person }: Hand, confirm: boolean | undefined): RunEvent[] {
  const mayConfirm = person.id === run.request.user || person.kind === 'operator';
  return confirm && mayConfirm ? [{ type: 'confirmed', by: person.id }] : [];
}

/** Planning failed, and nothing that the plan had done has been undone since. */
export function canPlanOn({ outcome, undoing, rounds, steps }: Run): boolean {
  const isIntact = !undoing && [...steps.values()].every(({ phase }) => phase !== 'undone');
  return outcome?.status === 'failed' && rounds.at(-1)?.failure !== undefined && isIntact;
}

/** The steps that wait on a person, or that failed a run which nothing has undone. After a rollback: its undos. */
export function steerableSteps(run: Run): string[] {
  if (!run.outcome) return openPrompts(run).flatMap(({ prompt }) => (prompt.kind === 'trouble' ? [prompt.step] : []));
  if (run.outcome.status !== 'failed' || run.undoing) return [];
  const steps = [...run.steps.values()];
  const isRollback = run.halt?.kind === 'rollback';
  if (!isRollback && steps.some((step) => step.phase === 'undone')) return [];
  return steps
    .filter(({ phase }) => phase === 'failed' || phase === 'paused' || phase === 'unknown')
    .filter((step) => (isRollback ? isUndo(step) : !isMadeGood(step, steps)))
    .map(({ spec }) => spec.name);
}

function isUndo({ spec }: Step): boolean {
  return spec.kind === 'call' && spec.undoes !== undefined;
}
