import { runIdOf } from '../../engine/record/request.ts';
import type { Edge } from '../edge.ts';
import { messageText } from '../read-message.ts';
import type { MessageEvent } from './messages.ts';

const POSTED = [undefined, 'bot_message', 'file_share'];

/**
 * Starts a template for each entry of `bots` that a message fits. Replies start nothing, so two bots cannot keep
 * answering each other.
 */
export async function onBotMessage({ door, workspace }: Edge, event: MessageEvent): Promise<void> {
  const { bot_id: botId, channel, ts, thread_ts: thread = ts } = event;
  if (!botId || thread !== ts || !POSTED.includes(event.subtype)) return;
  const triggers = Object.entries(door.config().bots).filter(([, it]) => it.bot_id === botId && it.channel === channel);
  if (triggers.length === 0 || botId === (await workspace.identity()).botId) return;

  const text = messageText(event);
  for (const [name, trigger] of triggers) {
    if (!text.includes(trigger.contains ?? '')) continue;
    const payload = { message: { text, channel, ts } };
    await door.trigger({ runId: runIdOf(channel, ts, name), name, trigger, payload }, ts);
  }
}
