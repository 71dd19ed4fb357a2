import { openRun } from '../../engine/record/open-run.ts';
import { runIdOf } from '../../engine/record/request.ts';
import { linkToThread } from '../../engine/record/threads.ts';
import { isWanted, serviceRequest } from '../../operations/triggers/service-run.ts';
import type { Edge } from '../commands/command.ts';
import { messageText, type Worded } from './message-text.ts';
import type { MessageEvent } from './messages.ts';

const POSTED = [undefined, 'bot_message', 'file_share'];

/**
 * Starts a template for each entry of `bots` that a message fits. Replies start nothing, so two bots cannot keep
 * answering each other. If the parameters are wrong, the run fails and says so in the thread.
 */
export async function onBotMessage({ core, workspace }: Edge, event: MessageEvent & Worded): Promise<void> {
  const { bot_id: botId, channel, ts, thread_ts: thread = ts } = event;
  if (!botId || thread !== ts || !POSTED.includes(event.subtype)) return;
  const triggers = Object.entries(core.config().bots).filter(([, it]) => it.bot_id === botId && it.channel === channel);
  if (triggers.length === 0 || botId === (await workspace.identity()).botId) return;

  const text = messageText(event);
  for (const [name, trigger] of triggers) {
    const runId = runIdOf(channel, ts, name);
    const occurrence = { runId, name, trigger, payload: { message: { text, channel, ts } } };
    if (!text.includes(trigger.contains ?? '') || !isWanted(occurrence)) continue;
    const { request } = await serviceRequest(core, occurrence);
    await linkToThread(core.state, { channel, thread }, ts, runId);
    await openRun(core, runId, { ...request, via: 'bot', thread, ts });
  }
}
