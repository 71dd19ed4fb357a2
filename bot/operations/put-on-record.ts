import type { Input } from '../catalog/registry/json-schema.ts';
import type { RunEvent } from '../engine/record/events.ts';
import { fold } from '../engine/record/fold.ts';
import { newRunId } from '../engine/record/request.ts';
import { indexRun, markOpen, unmarkOpen } from '../engine/record/run-index.ts';
import { writeAnchor } from '../store/journal/anchors.ts';
import { emptyHead } from '../store/journal/chain.ts';
import type { Acting } from './actor.ts';

/** What the audit's `skill` filter finds it by. No such skill exists, so nobody can run one to forge a record. */
type Deed = 'token.create' | 'token.revoke' | 'connection.disconnect';

/**
 * Records what was done to a person's credentials, as a run that has ended. These cannot be built-in skills, as other
 * administration is: a new token must not pass through the journal, and no rule or limit may hold up a revocation.
 */
export async function putOnRecord(
  { core, actor: { via, user, channel } }: Acting,
  skill: Deed,
  input: Input & { user: string },
  message: string,
): Promise<void> {
  const [id, at, step] = [newRunId(), core.now(), skill.replace(/.*\./, '')];
  // A run shows in its channel, and nobody else saw this command there.
  const place = via === 'cli' || channel.startsWith('D') ? channel : user;
  const ask = { kind: 'skill', skill, input } as const;
  const events: RunEvent[] = [
    { type: 'requested', via, user, channel: place, ask, attachments: [], recordAbout: input.user },
    { type: 'steps_added', steps: [{ kind: 'call', name: step, needs: [], skill, input, author: 'requester' }] },
    { type: 'step_closed', step, status: 'completed', message },
    { type: 'ended', status: 'completed' },
  ];
  await markOpen(core.state, id, { at, length: events.length });
  const head = await core.journal.append(
    emptyHead(id),
    events.map(({ type, ...body }) => ({ type, at, body })),
  );
  await indexRun(
    core.state,
    fold(
      id,
      events.map((event) => ({ event, at })),
    ),
  );
  // An ended run with neither a mark nor an anchor counts as tampered with.
  if (head) await writeAnchor(core.journal, head);
  await unmarkOpen(core.state, id, () => false);
}
