import type { Core } from '../core.ts';
import type { EventOf } from '../record/events.ts';
import { appendTo } from '../record/open-run.ts';
import { no, type Steered } from './steering.ts';

type Attempt = Omit<EventOf<'attempt_refused'>, 'type'>;

/** Puts a refusal on record in the run that it concerns. The same one counts once, so that clicking cannot fill a journal. */
export async function refuseOnRecord(core: Core, id: string, attempt: Attempt): Promise<Steered> {
  const { by, action, subject, reason } = attempt;
  await appendTo(core, id, ({ acts }) =>
    acts.some(
      (it) => it.by === by && it.action === action && it.subject === subject && String(it.refusal) === String(reason),
    )
      ? []
      : [{ type: 'attempt_refused', ...attempt }],
  );
  return no(reason);
}
