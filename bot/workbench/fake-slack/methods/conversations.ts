import { ApiError } from '../api-error.ts';
import { APP, type Channel, type Message } from '../model.ts';
import type { Site } from '../site.ts';
import { type Json, wireChannel, wireMessage } from '../wire.ts';
import {
  type Args,
  isTrue,
  isVisible,
  joinedChannel,
  knownUser,
  type Methods,
  page,
  visibleChannel,
} from './method.ts';

const TYPES: Record<Channel['kind'], string> = {
  public: 'public_channel',
  shared: 'public_channel',
  private: 'private_channel',
  dm: 'im',
};

export const conversationMethods: Methods = {
  'conversations.history': {
    tier: 3,
    scope: 'channels:history',
    run(site, args) {
      const all = site.workspace.history(joinedChannel(site, args.channel).id);
      const top = all.filter(({ thread_ts, subtype }) => !thread_ts || subtype === 'thread_broadcast');
      const inRange = top.filter((message) => isInRange(message, args)).map((message) => listed(site, message, args));
      if (args.latest || !args.oldest) return page('messages', inRange.reverse(), args);
      // With only `oldest`, the pages begin there, though each still has its newest first.
      const earliest = page('messages', inRange, args);
      return { ...earliest, messages: (earliest.messages as Json[]).reverse() };
    },
  },
  'conversations.replies': {
    tier: 3,
    scope: 'channels:history',
    run(site, args) {
      const first = site.workspace.find({ channel: joinedChannel(site, args.channel).id, ts: args.ts ?? '' });
      if (!first || first.visibleTo) throw new ApiError('thread_not_found');
      const replies = site.workspace.replies(first).filter((message) => isInRange(message, args));
      return page(
        'messages',
        [first, ...replies].map((message) => listed(site, message, args)),
        args,
      );
    },
  },
  'conversations.info': {
    tier: 3,
    scope: 'channels:read',
    run: (site, args) => ({ channel: wireChannel(visibleChannel(site, args.channel)) }),
  },
  'conversations.members': {
    tier: 4,
    scope: 'channels:read',
    run: (site, args) => page('members', visibleChannel(site, args.channel).members, args),
  },
  'conversations.open': {
    tier: 3,
    scope: 'im:write',
    run: (site, args) => ({ channel: wireChannel(site.workspace.dm(knownUser(site, args.users))) }),
  },
  'conversations.list': {
    tier: 2,
    scope: 'channels:read',
    run: (site, args) => page('channels', ofTypes(site, args).map(wireChannel), args),
  },
  'users.conversations': {
    tier: 3,
    scope: 'channels:read',
    run(site, args) {
      const { id } = knownUser(site, args.user ?? APP.userId);
      const joined = ofTypes(site, args).filter(({ members }) => members.includes(id));
      return page('channels', joined.map(wireChannel), args);
    },
  },
};

function ofTypes({ workspace }: Site, args: Args): Channel[] {
  const types = (args.types ?? 'public_channel').split(/\s*,\s*/);
  return workspace.channels
    .filter((channel) => isVisible(channel) && types.includes(TYPES[channel.kind]))
    .filter(({ archived }) => !(archived && isTrue(args.exclude_archived)));
}

function isInRange({ ts }: Message, { oldest, latest, inclusive }: Args): boolean {
  if (ts === oldest || ts === latest) return isTrue(inclusive);
  return Number(ts) > Number(oldest ?? 0) && Number(ts) < Number(latest ?? Number.POSITIVE_INFINITY);
}

function listed({ workspace }: Site, message: Message, args: Args): Json {
  const replyCount = message.thread_ts ? 0 : workspace.replies(message).length;
  const { metadata } = message;
  return {
    ...wireMessage(message),
    ...(replyCount > 0 && { thread_ts: message.ts, reply_count: replyCount }),
    metadata: metadata && (isTrue(args.include_all_metadata) ? metadata : { event_type: metadata.event_type }),
  };
}
