import { EventEmitter, once } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { RemoteFile, Request } from '../engine/record/request.ts';
import type { Conversations, Spoken } from '../engine/report/conversations.ts';
import { asPermanent } from './faults.ts';
import type { Presence } from './presence.ts';
import { readMessage, type SlackMessage } from './read-message.ts';
import type { Workspace } from './workspace.ts';

/** A message as Slack lists it. */
export interface Listed extends SlackMessage {
  ts: string;
  thread_ts?: string;
  user?: string;
  username?: string;
  bot_profile?: { name?: string };
  subtype?: string;
  reply_count?: number;
  metadata?: { event_type?: string; event_payload?: Record<string, unknown> };
}

/** The metadata's type on a message that the bot sent for a person, and not about a run. */
export const SENT = 'skillhand_sent';

const LATELY = 30;

/** Joins, topics and pins have text too, but nobody said it. */
const SAID = [undefined, 'bot_message', 'file_share', 'thread_broadcast', 'me_message'];

/** The files of the `message` events that this process has had lately, by channel and timestamp. */
const heard = new LRUCache<string, RemoteFile[]>({ max: 500 });
const hearing = new EventEmitter().setMaxListeners(0);

/** How long the `message` twin of an `app_mention` is waited for. Without it, a read of tier 3 is needed. */
export const TWIN_MS = 250;

export function hear(channel: string, ts: string, files: RemoteFile[]): void {
  heard.set(`${channel} ${ts}`, files);
  hearing.emit(`${channel} ${ts}`);
}

/** A process that has had no such event will not get this one either. */
async function untilHeard({ channel, ts }: Request): Promise<void> {
  const key = `${channel} ${ts}`;
  if (heard.size > 0 && !heard.has(key))
    await once(hearing, key, { signal: AbortSignal.timeout(TWIN_MS) }).catch(() => {});
}

/** An `app_mention` may lack its message's files. Its twin has them, and if that went elsewhere, Slack is asked. */
export async function filesOf(
  workspace: Workspace,
  place: Pick<Request, 'channel' | 'thread' | 'ts'>,
): Promise<RemoteFile[]> {
  const { channel, thread = '', ts = '' } = place;
  const twin = heard.get(`${channel} ${ts}`);
  if (twin) return twin;
  const range = { channel, ts: thread, oldest: ts, latest: ts, inclusive: true, limit: 2 };
  const { messages = [] } = await workspace.client.conversations.replies(range);
  return (messages as Listed[]).flatMap((it) => (it.ts === ts ? readMessage(it).files : []));
}

/** The messages that a paged method lists, as far as the caller reads. */
export async function* listed(workspace: Workspace, method: string, options: object): AsyncIterable<Listed> {
  const { botId, botUserId } = await workspace.identity();
  for await (const page of workspace.client.paginate(method, { limit: 999, ...options })) {
    for (const message of (page as { messages?: Listed[] }).messages ?? []) {
      // What a run posts is in its journal, which knows what of it the model may not see.
      const isOwn = message.bot_id === botId || message.user === botUserId;
      if (SAID.includes(message.subtype) && (!isOwn || message.metadata?.event_type === SENT)) yield message;
    }
  }
}

export function spokenOf(message: Listed): Spoken {
  const { ts, user, bot_id, username, bot_profile } = message;
  return { ...readMessage(message), ts, by: user ?? bot_id ?? '', name: username ?? bot_profile?.name };
}

export function slackConversations(workspace: Workspace, presence: Presence): Conversations {
  const rethrow = (error: unknown): never => {
    throw asPermanent(error) ?? error;
  };
  async function threadOf({ channel, thread, ts }: Request): Promise<Spoken[]> {
    const spoken: Spoken[] = [];
    const range = { channel, ts: thread, latest: ts, inclusive: true, include_all_metadata: true };
    for await (const message of listed(workspace, 'conversations.replies', range)) spoken.push(spokenOf(message));
    return spoken;
  }
  async function latestBefore({ channel, ts }: Request): Promise<Spoken[]> {
    const spoken: Spoken[] = [];
    for await (const message of listed(workspace, 'conversations.history', {
      channel,
      latest: ts,
      limit: LATELY * 2,
    })) {
      if (spoken.unshift(spokenOf(message)) === LATELY) break;
    }
    return spoken;
  }
  return {
    latestBefore: (request) => latestBefore(request).catch(rethrow),
    threadOf: (request) => threadOf(request).catch(rethrow),
    filesOf: (request) =>
      untilHeard(request)
        .then(() => filesOf(workspace, request))
        .catch(rethrow),
    showWorking: (run, request) => presence.begin(run, request),
  };
}
