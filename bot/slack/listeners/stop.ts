import type { AgentSessionStoppedEvent } from '@slack/types';
import { word } from '../../language/line.ts';
import type { Edge } from '../edge.ts';
import { plainMessage } from '../render/blocks.ts';

/** An agent's Stop button cancels the thread's open runs, as their own Cancel buttons would. */
export async function onStop({ door, workspace }: Edge, event: AgentSessionStoppedEvent): Promise<void> {
  const { user, channel, thread_ts: thread, event_ts: ts } = event;
  const operations = door.as({ via: 'command', user, channel, thread, ts, isPrivate: true });
  const open = await operations.openInThread();
  const own = open.filter((run) => run.user === user);
  const outcomes = await Promise.all(
    (own.length > 0 ? own : open).map(({ id }) => operations.steer(id, { do: 'cancel' })),
  );

  const { chat, agents } = workspace.client;
  const refusal = outcomes.find(({ ok }) => !ok);
  // Slack leaves the status as it is, and a run that is waiting for its model would be slow to change it.
  const telling = refusal
    ? chat.postEphemeral({
        channel,
        user,
        thread_ts: thread,
        ...plainMessage(word(refusal.message, await operations.language())),
      })
    : agents.sessions.setStatus({ channel_id: channel, thread_ts: thread, status: 'active' });
  await telling.catch((err: unknown) => door.log.warn({ err }, 'A Stop was not answered'));
}
