import { say } from '../../language/line.ts';
import type { Core } from '../core.ts';
import { placeOf } from '../record/notices.ts';
import { openRun } from '../record/open-run.ts';
import type { Request } from '../record/request.ts';
import { loadRun } from '../record/run-log.ts';
import { reasonNotToUndo } from '../report/shortfalls.ts';
import { refuseOnRecord } from './refusals.ts';
import { no, type Steered } from './steering.ts';
import { maySteer, ONLY_REQUESTER_OR_ADMIN } from './who-may.ts';

/** In the state table under `undo`, by target: the latest run that was opened to undo it. */
interface Undoer {
  run: string;
  at: number;
}

/** An undoer that is still not stored after this long never will be. */
const OPENING_MS = 30_000;
/** After this, an undo that is still open is kept apart from a second by the lock on its target. */
const KEPT_MS = 7 * 86_400_000;

/** Opens the run `id`, which undoes `targetId`. It works in the same channel, as that is where the effects are. */
export async function requestUndo(
  core: Core,
  id: string,
  targetId: string,
  asking: Pick<Request, 'user' | 'via' | 'confirmed'>,
): Promise<Steered> {
  const [target, person, policy] = await Promise.all([
    loadRun(core.journal, targetId),
    core.directory.person(asking.user),
    core.policy(),
  ]);
  if (!target) return no(say('run.unknown', { run: targetId }));
  if (!maySteer(policy, person, target))
    return refuseOnRecord(core, targetId, { by: person.id, action: 'undo', reason: ONLY_REQUESTER_OR_ADMIN });
  const refusal = reasonNotToUndo(target);
  if (refusal) return no(refusal);
  const undoer = await claim(core, targetId, id);
  if (undoer !== id) return no(say('undo.alreadyOpen', { run: targetId, undoer }));

  const { channel, store } = target.request;
  const place = placeOf(target);
  const thread = place.channel === channel ? place.thread : undefined;
  const language = asking.user === target.request.user ? target.language : undefined;
  await openRun(core, id, {
    ...asking,
    language,
    channel,
    store,
    thread,
    ask: { kind: 'undo', run: targetId },
    attachments: [],
  });
  const message = asking.confirmed
    ? say('undo.started', { run: targetId, undoer: id })
    : say('undo.willAsk', { run: targetId, undoer: id });
  return { ok: true, message };
}

/** Returns the run that gets to undo the target, so that a double click opens one. */
async function claim({ state, journal, now }: Core, targetId: string, id: string): Promise<string> {
  const seen = await state.get<Undoer>('undo', targetId);
  const rival = seen && (await loadRun(journal, seen.run));
  if (seen && (rival ? !rival.outcome : seen.at > now() - OPENING_MS)) return seen.run;
  const mine = { run: id, at: now() };
  const change = (current: Undoer | undefined): Undoer => (current && current.run !== seen?.run ? current : mine);
  return (await state.update('undo', targetId, change, { expiresAt: mine.at + KEPT_MS }))?.run ?? id;
}
