import { ApiError } from '../api-error.ts';
import { APP, type Channel } from '../model.ts';
import type { Site } from '../site.ts';
import { type Json, wireChannel } from '../wire.ts';
import { isTrue, joinedChannel, knownUser, type Methods } from './method.ts';

const MAX_NAME = 80;
const MAX_TOPIC = 250;
const MAX_INVITED = 100;

/** Making channels, and changing them. */
export const channelMethods: Methods = {
  'conversations.create': {
    tier: 2,
    scope: 'channels:manage',
    run({ workspace }, args) {
      const name = String(args.name ?? '');
      if (name.length > MAX_NAME) throw new ApiError('invalid_name_maxlength');
      if (!/^[\p{Ll}\p{Lo}\d_-]+$/u.test(name)) throw new ApiError('invalid_name_specials');
      if (workspace.channels.some((channel) => channel.name === name)) throw new ApiError('name_taken');
      const kind = isTrue(args.is_private) ? 'private' : 'public';
      return { channel: wireChannel(workspace.addChannel({ name, kind, members: [APP.userId] })) };
    },
  },
  'conversations.invite': {
    tier: 3,
    scope: 'channels:manage',
    run(site, args) {
      const channel = joinedChannel(site, args.channel);
      const ids = (args.users ?? '').split(',').map((id) => knownUser(site, id).id);
      if (ids.length > MAX_INVITED) throw new ApiError('invalid_arguments', [`at most ${MAX_INVITED} users`]);
      // Without `force`, one person who cannot be invited keeps all the others out.
      const fresh = ids.filter((id) => !channel.members.includes(id));
      if (fresh.length < (isTrue(args.force) ? 1 : ids.length)) throw new ApiError('already_in_channel');
      return change(site, channel, { members: [...channel.members, ...fresh] });
    },
  },
  'conversations.setTopic': {
    tier: 2,
    scope: 'channels:manage',
    run(site, args) {
      const topic = String(args.topic);
      if (topic.length > MAX_TOPIC) throw new ApiError('too_long');
      return change(site, joinedChannel(site, args.channel), { topic });
    },
  },
  'conversations.archive': {
    tier: 2,
    scope: 'channels:manage',
    run: (site, args) => change(site, joinedChannel(site, args.channel), { archived: true }),
  },
};

function change({ workspace }: Site, channel: Channel, changes: Partial<Channel>): Json {
  if (channel.archived) throw new ApiError(changes.archived ? 'already_archived' : 'is_archived');
  return { channel: wireChannel(workspace.reviseChannel(channel, changes)) };
}
