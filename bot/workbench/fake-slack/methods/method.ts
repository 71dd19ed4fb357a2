import { ApiError } from '../api-error.ts';
import { APP, type Channel, type User } from '../model.ts';
import type { Tier } from '../rate-limits.ts';
import type { Site } from '../site.ts';
import type { Json } from '../wire.ts';

/** A call's arguments as a form would carry them, with those that hold JSON already parsed. */
export type Args = Partial<Record<TextArgument, string>> & Partial<Record<JsonArgument, unknown>> & Json;

export const JSON_ARGUMENTS = ['blocks', 'metadata', 'view', 'files'] as const;
type JsonArgument = (typeof JSON_ARGUMENTS)[number];
type TextArgument =
  | 'channel'
  | 'channel_id'
  | 'cursor'
  | 'email'
  | 'file'
  | 'filename'
  | 'initial_comment'
  | 'markdown_text'
  | 'message_ts'
  | 'text'
  | 'thread_ts'
  | 'trigger_id'
  | 'ts'
  | 'types'
  | 'user'
  | 'user_id'
  | 'users';

export type Methods = Record<string, { tier: Tier; scope?: string; run(site: Site, args: Args): Json }>;

export function isTrue(flag: unknown): boolean {
  return flag === 'true' || flag === '1';
}

export function knownUser({ workspace }: Site, id: string | undefined): User {
  const user = workspace.users.find((each) => each.id === id);
  if (!user) throw new ApiError('user_not_found');
  return user;
}

/** A private channel does not exist for a bot that is not in it. */
export function isVisible({ kind, members }: Channel): boolean {
  return kind === 'public' || kind === 'shared' || members.includes(APP.userId);
}

export function visibleChannel({ workspace }: Site, id: string | undefined): Channel {
  const channel = workspace.channels.find((each) => each.id === id);
  if (!channel || !isVisible(channel)) throw new ApiError('channel_not_found');
  return channel;
}

export function joinedChannel(site: Site, id: string | undefined): Channel {
  const channel = visibleChannel(site, id);
  if (!channel.members.includes(APP.userId)) throw new ApiError('not_in_channel');
  return channel;
}

/** One page of a list, under `key`, with the cursor for the next. */
export function page(key: string, items: unknown[], args: Args): Json {
  const start = Number(args.cursor ?? 0);
  if (!Number.isInteger(start)) throw new ApiError('invalid_cursor');
  const end = start + Math.min(Number(args.limit) || 100, 1000);
  const hasMore = end < items.length;
  return {
    [key]: items.slice(start, end),
    has_more: hasMore,
    response_metadata: { next_cursor: hasMore ? String(end) : '' },
  };
}
