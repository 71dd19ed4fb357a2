import { z } from 'zod';
import { ApiError } from '../api-error.ts';
import { acceptBlocks } from '../block-limits.ts';
import { APP, type Channel, type Message } from '../model.ts';
import type { Site } from '../site.ts';
import { wireMessage } from '../wire.ts';
import { type Args, isTrue, joinedChannel, knownUser, type Methods, visibleChannel } from './method.ts';

const POST_CHARS = 40_000;
const UPDATE_BYTES = 4000;

const metadata = z.object({ event_type: z.string().min(1), event_payload: z.record(z.string(), z.unknown()) });

export const FROM_BOT = { user: APP.userId, bot_id: APP.botId, app_id: APP.id };

/** The text and blocks of a message that the bot sends, however it sends it. */
export function acceptContent(args: Args): Pick<Message, 'text' | 'blocks'> {
  if (args.markdown_text) {
    if (args.text || args.blocks) throw new ApiError('markdown_text_conflict');
    return { text: args.markdown_text, blocks: acceptBlocks([{ type: 'markdown', text: args.markdown_text }]) };
  }
  const blocks = acceptBlocks(args.blocks ?? []);
  if (!args.text && blocks.length === 0) throw new ApiError('no_text');
  return { text: (args.text ?? '').slice(0, POST_CHARS), blocks: blocks.length > 0 ? blocks : undefined };
}

export const chatMethods: Methods = {
  'chat.postMessage': {
    tier: 'special',
    scope: 'chat:write',
    run(site, args) {
      const message = site.workspace.post({
        ...FROM_BOT,
        ...acceptContent(args),
        ...acceptMetadata(args),
        channel: destination(site, args.channel).id,
        thread_ts: args.thread_ts,
        subtype: isTrue(args.reply_broadcast) ? 'thread_broadcast' : undefined,
      });
      return { channel: message.channel, ts: message.ts, message: wireMessage(message) };
    },
  },
  'chat.postEphemeral': {
    tier: 4,
    scope: 'chat:write',
    run(site, args) {
      const channel = destination(site, args.channel);
      const visibleTo = knownUser(site, args.user).id;
      if (!channel.members.includes(visibleTo)) throw new ApiError('user_not_in_channel');
      const content = {
        ...FROM_BOT,
        ...acceptContent(args),
        channel: channel.id,
        thread_ts: args.thread_ts,
        visibleTo,
      };
      return { message_ts: site.workspace.post(content).ts };
    },
  },
  'chat.update': {
    tier: 3,
    scope: 'chat:write',
    run(site, args) {
      const current = existing(site, args.channel, args.ts);
      if (current.user !== APP.userId) throw new ApiError('cant_update_message');
      if (Buffer.byteLength(args.text ?? '') > UPDATE_BYTES) throw new ApiError('msg_too_long');
      const message = site.workspace.revise(current, { ...acceptContent(args), ...acceptMetadata(args) });
      return { channel: message.channel, ts: message.ts, text: message.text, message: wireMessage(message) };
    },
  },
  'chat.delete': {
    tier: 3,
    scope: 'chat:write',
    run(site, args) {
      const message = existing(site, args.channel, args.ts);
      if (message.user !== APP.userId) throw new ApiError('cant_delete_message');
      site.workspace.remove(message);
      return { channel: message.channel, ts: message.ts };
    },
  },
  'chat.getPermalink': {
    tier: 'special',
    run(site, args) {
      const { channel, ts, thread_ts } = existing(site, args.channel, args.message_ts);
      const query = thread_ts ? `?thread_ts=${thread_ts}&cid=${channel}` : '';
      return { channel, permalink: `${site.origin}/archives/${channel}/p${ts.replace('.', '')}${query}` };
    },
  },
};

/** Unlike other methods, posting also takes a user id or a channel's name. */
function destination(site: Site, given = ''): Channel {
  const { workspace } = site;
  if (workspace.users.some(({ id }) => id === given)) return workspace.dm(given);
  const named = workspace.channels.find(({ name }) => name === given.replace(/^#/, ''));
  const channel = joinedChannel(site, named?.id ?? given);
  if (channel.archived) throw new ApiError('is_archived');
  return channel;
}

export function existing(site: Site, channel: string | undefined, ts = ''): Message {
  const message = site.workspace.find({ channel: visibleChannel(site, channel).id, ts });
  if (!message || message.visibleTo) throw new ApiError('message_not_found');
  return message;
}

function acceptMetadata(args: Args): Pick<Message, 'metadata'> {
  if (args.metadata === undefined) return {};
  const parsed = metadata.safeParse(args.metadata);
  if (!parsed.success) throw new ApiError('invalid_metadata_format');
  return { metadata: parsed.data };
}
