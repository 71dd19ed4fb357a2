import type { DryRun, DryStep } from '../engine/work/dry-run.ts';
import { list, say, type Words } from '../language/line.ts';

/** What stands over a dry run's steps, on any surface. */
export function headingOf({ template, refusal, locks }: DryRun): Words[] {
  return [
    say('dry.heading', { template }),
    ...(refusal ? [say('dry.wouldNotStart', { reason: refusal })] : []),
    ...(locks.length > 0 ? [say('dry.locks', { locks })] : []),
  ];
}

export function factsOf(step: DryStep): Words[] {
  const { runs, needs, effect, refusal, lent, approvers = [], maybe_approvers: maybe = [], unknown } = step;
  if (runs === 'no') return [say('dry.leftOut')];
  const facts = [
    step.finally ? say('dry.finally') : needs.length > 0 && say('dry.after', { steps: needs }),
    runs === 'maybe' && say('dry.maybe'),
    effect && say(`effect.${effect}`),
    effect && (refusal ? say('dry.refused', { reason: refusal }) : say(lent ? 'dry.lent' : 'dry.allowed')),
    !effect && refusal,
    effect && effect !== 'none' && say('dry.confirms'),
    ...approvers.map((names) => say('dry.approves', { who: list('or', names) })),
    ...maybe.map((names) => say('dry.mayApprove', { who: list('or', names) })),
    unknown.length > 0 && say('dry.unknown', { names: unknown }),
  ];
  return facts.filter((fact): fact is Words => Boolean(fact));
}

export function argumentLinesOf({ input }: DryStep): string[] {
  return Object.entries(input).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
}
