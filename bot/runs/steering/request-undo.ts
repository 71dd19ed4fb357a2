import type { Desk } from '../engine.ts';
import { openRun } from '../open-run.ts';
import { placeOf } from '../outbox.ts';
import type { Request } from '../request.ts';
import { loadRun } from '../run-log.ts';
import { reasonNotToUndo } from '../undo.ts';
import { maySteer, ONLY_REQUESTER_OR_ADMIN } from './authority.ts';
import { no, type Steered } from './decision.ts';

/** Opens the run `id`, which undoes `targetId`. It works in the same channel, as that is where the effects are. */
export async function requestUndo(
  desk: Desk,
  id: string,
  targetId: string,
  asking: Pick<Request, 'user' | 'via' | 'confirmed'>,
): Promise<Steered> {
  const [target, person, policy] = await Promise.all([
    loadRun(desk.journal, targetId),
    desk.directory.person(asking.user),
    desk.policy(),
  ]);
  if (!target) return no(`There is no run ${targetId}.`);
  const refusal = maySteer(policy, person, target) ? reasonNotToUndo(target) : ONLY_REQUESTER_OR_ADMIN;
  if (refusal) return no(refusal);

  const { channel, store } = target.request;
  const place = placeOf(target);
  const thread = place.channel === channel ? place.thread : undefined;
  await openRun(desk, id, { ...asking, channel, store, thread, ask: { kind: 'undo', run: targetId }, attachments: [] });
  return { ok: true, message: `Undoing ${targetId}, as run ${id}.` };
}
