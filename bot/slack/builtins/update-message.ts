import type { KnownBlock } from '@slack/types';
import type { Preview } from '../../engine/record/events.ts';
import type { Run } from '../../engine/record/run.ts';
import { withoutCredentials } from '../../engine/secrets/credentials.ts';
import { say, type Words } from '../../language/line.ts';
import { shorten } from '../../shorten.ts';
import { SkillError, z } from '../../skill-api/index.ts';
import { type Listed, SENT } from '../conversations.ts';
import { fromSlack } from '../markup.ts';
import { editable } from '../render/blocks.ts';
import { INERT } from '../surface.ts';
import { unless, type Workspace } from '../workspace.ts';
import { exposureOf } from './exposure.ts';
import { channelId, destinationOf, readableChannel } from './places.ts';
import { sentMessage } from './sent-message.ts';
import { slackBuiltin } from './slack-builtin.ts';
import { asSkillError } from './slack-faults.ts';

const MAX_QUOTED = 500;

export const updateMessage = slackBuiltin('slack.update_message', ['workspace', 'core'], {
  version: '1.0.0',
  description: 'Edits a Slack message that the bot sent for you earlier. Use to correct a post or bring it up to date.',
  not_for: "Other people's messages, or sending a new one: use send_notification.",
  keywords: ['edit message', 'update message', 'correct post', '修改消息', '编辑消息'],
  examples: ['edit that announcement to say that it is resolved', '把刚才发的那条消息改成已恢复'],
  limits: '3,000 characters. Only a message that send_notification sent for the same requester.',
  effect: 'reversible',
  max_retries: 3,
  input: z.object({
    channel: z.string().min(1).describe('The channel that send_notification gave'),
    ts: z
      .string()
      .regex(/^\d+\.\d+$/)
      .describe('The timestamp that send_notification gave'),
    text: z.string().min(1).max(3_000).describe('The whole new message, as plain text').meta({ 'x-slack': 'text' }),
  }),
  output: z.object({ channel: channelId, ts: z.string(), before: z.string().describe('What an undo puts back') }),

  async run({ channel: given, ts, text }, { workspace, context }) {
    const { channel, old } = await ownMessage(workspace, given, ts, context.user.id);
    const message = await sentMessage(workspace, channel, text, context);
    await workspace.client.chat
      .update({ channel, ts, parse: INERT.parse, ...message, text: editable(message.text) })
      .catch(asSkillError);
    const before = JSON.stringify({ text: old.text, blocks: old.blocks });
    return { message: 'Edited the message.', data: { channel, ts, before } };
  },

  async undo(_, { channel, ts, before }, { workspace }) {
    const old: { text: string; blocks: KnownBlock[] } = JSON.parse(before);
    const restoring = workspace.client.chat.update({
      channel,
      ts,
      parse: INERT.parse,
      ...old,
      text: editable(old.text),
    });
    await restoring.catch(unless('message_not_found')).catch(asSkillError);
    return 'Put the earlier wording back.';
  },

  remarks: async (call, run, services) => [
    ...(await textReplaced(services.workspace, call, run)),
    ...(await exposureOf(call, 'channel', run, services)),
  ],
});

async function ownMessage(
  workspace: Workspace,
  given: string,
  ts: string,
  sender: string,
): Promise<{ channel: string; old: Listed }> {
  // The sender is no member of the bot's messages with someone else, where the metadata alone decides.
  const channel = /^D[A-Z0-9]+$/.test(given) ? given : await destinationOf(workspace, given, sender);
  const range = { channel, ts, oldest: ts, latest: ts, inclusive: true, include_all_metadata: true };
  const page = await workspace.client.conversations
    .replies(range)
    .catch(unless('thread_not_found'))
    .catch(asSkillError);
  const old = (page?.messages as Listed[] | undefined)?.find((it) => it.ts === ts);
  const isTheirs = old?.metadata?.event_type === SENT && old.metadata.event_payload?.sender === sender;
  if (!old || !isTheirs) throw new SkillError(404, 'That is not a message that the bot sent for you.');
  return { channel, old };
}

/** It is quoted only where everyone who sees the approval may see the message. */
async function textReplaced(workspace: Workspace, { input }: Preview, { request }: Run): Promise<Words[]> {
  if (typeof input.channel !== 'string' || typeof input.ts !== 'string') return [];
  try {
    const { channel, old } = await ownMessage(workspace, input.channel, input.ts, request.user);
    if (!request.channel.startsWith('D'))
      await readableChannel(workspace, channel, { ...request, user: { id: request.user } });
    return [say('remark.replaces', { text: shorten(withoutCredentials(fromSlack(old.text ?? '')), MAX_QUOTED) })];
  } catch (error) {
    if (!(error instanceof SkillError) || ![403, 404].includes(error.code)) throw error;
    return [say('remark.notShown')];
  }
}
