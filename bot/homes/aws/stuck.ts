/**
 * A run can kill its worker every time, by the memory that it takes, say. The state machine cannot see that: its retry
 * meets the dead worker's lease, and succeeds by going to sleep. So the deaths are counted in the journal.
 */
import type { Core } from '../../engine/core.ts';
import { CLI_CHANNEL } from '../../engine/people/directory.ts';
import type { RunEvent } from '../../engine/record/events.ts';
import { isSettled, nextNotices, placeOf } from '../../engine/record/notices.ts';
import { appendTo } from '../../engine/record/open-run.ts';
import type { Run } from '../../engine/record/run.ts';
import { say, word } from '../../language/line.ts';
import type { Workspace } from '../../slack/workspace.ts';
import { emptyHead } from '../../store/journal/chain.ts';

export const STUCK = 'A run is stuck';

const MAX_DEATHS = 3;
const PROGRESS = ['admitted', 'files_fetched', 'planned', 'step_returned', 'posted', 'post_failed', 'halted'];

/** Whether workers have died, one after another, without moving the run. One whose lease outlasts `now` may be alive. */
export async function keepsDying({ journal }: Pick<Core, 'journal'>, run: string, now: number): Promise<boolean> {
  let lease: { worker: string; until: number } | undefined;
  let deaths = 0;
  for (const { type, body } of await journal.read(emptyHead(run))) {
    const event = { type, ...body } as RunEvent;
    const isLostCall =
      event.type === 'step_returned' && event.result?.kind === 'lost' && event.result.cause === 'worker';
    if (PROGRESS.includes(type) && !isLostCall) deaths = 0;
    if (event.type === 'parked') lease = undefined;
    if (event.type !== 'leased') continue;
    if (lease && lease.worker !== event.worker) deaths++;
    lease = event;
  }
  return lease !== undefined && lease.until <= now && deaths + 1 >= MAX_DEATHS;
}

/**
 * Raises the alarm, and tells the requester from here, since no worker may live to. A run that is `dying` gives up what
 * it was doing, so that it can still clean up and end. Any other is left as it is, for the next day's try.
 */
export async function reportStuck(
  core: Core,
  workspace: Workspace | undefined,
  id: string,
  dying: boolean,
): Promise<void> {
  core.log.error({ run: id }, STUCK);
  const words = say(dying ? 'stuck.stopped' : 'stuck.delayed', { id });
  let isNews = false;
  const run = await appendTo(core, id, (it) => {
    isNews = !isSettled(it) && !it.notes.some((note) => String(note) === String(words));
    const noted: RunEvent[] = isNews ? [{ type: 'noted', note: words }] : [];
    return dying && !isSettled(it) ? [...givingUp(it), ...noted] : noted;
  });
  if (!run || !isNews || !workspace || run.request.unasked || run.request.channel === CLI_CHANNEL) return;
  const { channel, thread } = placeOf(run);
  const text = word(words, run.language);
  await workspace.client.chat.postMessage({
    channel: await workspace.conversationOf(channel),
    thread_ts: thread,
    text,
  });
}

/** Nothing, once there is nothing left to give up, so that a run which dies even in its clean-up waits for the next day. */
function givingUp(run: Run): RunEvent[] {
  const message = say('stuck.cause');
  const events: RunEvent[] = run.outcome || run.halt ? [] : [{ type: 'halted', kind: 'failed', message }];
  for (const { key } of nextNotices(run))
    if (run.deliveries.get(key)?.attempts) events.push({ type: 'post_failed', key, message: String(message) });
  return events;
}
