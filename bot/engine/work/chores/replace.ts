import type { CallSpec } from '../../../catalog/templates/step-spec.ts';
import { say } from '../../../language/line.ts';
import type { Engine } from '../../engine.ts';
import { appendTo } from '../../record/open-run.ts';
import { openApproval, type Run } from '../../record/run.ts';

export async function withdrawWaiting(engine: Engine, { admission, request }: Run): Promise<void> {
  if (!admission?.waiting) return;
  await appendTo(engine, admission.waiting, (it) =>
    openApproval(it) ? [{ type: 'halted', kind: 'cancelled', message: say('halt.takenBack'), by: request.user }] : [],
  );
}

/**
 * "Actually, make it 5" plans a call afresh. The approval that the same person still has open for that skill, from
 * an earlier request in the thread, is withdrawn, so that its button cannot do what they have just taken back.
 */
export async function withdrawReplaced(engine: Engine, run: Run, calls: CallSpec[]): Promise<void> {
  const idOf = (skill: string): string => skill.replace(/@.*/, '');
  const skills = new Set(calls.map(({ skill }) => idOf(skill)));
  const { user } = run.request;
  const previous = run.admission?.waiting;
  if (!previous || skills.size === 0) return;
  await appendTo(engine, previous, (it) => {
    const waiting = openApproval(it)?.calls ?? [];
    if (!waiting.some(({ skill }) => skills.has(idOf(skill)))) return [];
    return [
      {
        type: 'halted',
        kind: 'cancelled',
        message: say('halt.replaced'),
        by: user,
        replacedBy: run.id,
      },
    ];
  });
}
