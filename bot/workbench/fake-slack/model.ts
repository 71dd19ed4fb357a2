import type { Block } from './block-kit.ts';
import type { ViewContent } from './block-limits.ts';

/* What the workspace holds. Messages, files and views keep the field names that they have on the wire. */

export interface User {
  id: string;
  /** The handle that follows `@`. */
  name: string;
  realName: string;
  role: 'admin' | 'member' | 'guest' | 'external' | 'bot';
  email: string;
  tz: string;
  /** Default: `en-US`. */
  locale?: string;
  /** Handles of user groups. */
  groups: string[];
  deleted?: boolean;
}

export interface Channel {
  id: string;
  name: string;
  kind: 'public' | 'private' | 'shared' | 'dm';
  topic: string;
  /** User ids, the bot's among them if it has been invited. */
  members: string[];
  archived?: boolean;
}

export interface SlackFile {
  id: string;
  name: string;
  title: string;
  mimetype: string;
  filetype: string;
  size: number;
  user: string;
  url_private: string;
  url_private_download: string;
  permalink: string;
  /** Arrives in events with only its id, as files in Slack Connect channels do. */
  stub?: boolean;
}

export interface Metadata {
  event_type: string;
  event_payload: Record<string, unknown>;
}

export interface Message {
  channel: string;
  ts: string;
  user: string;
  text: string;
  thread_ts?: string;
  subtype?: string;
  bot_id?: string;
  app_id?: string;
  blocks?: Block[];
  /** Alerts' cards, forwards and pasted tables, as they are on the wire. */
  attachments?: Record<string, unknown>[];
  files?: SlackFile[];
  /** The bot's reactions, by name. */
  reactions?: string[];
  metadata?: Metadata;
  edited?: { user: string; ts: string };
  /** The only user who can see this message, if it is ephemeral. */
  visibleTo?: string;
}

export type View = ViewContent & {
  id: string;
  hash: string;
  /** Who is looking at it. */
  user: string;
};

/** A notification that the bot caused. `target` is a user id, a group id, `here`, `channel` or `everyone`. */
export interface Ping {
  target: string;
  channel: string;
  ts: string;
}

/** How the app answered a delivery. Status 0 means that it could not be reached or missed the time limit. */
export interface Ack {
  status: number;
  body: unknown;
}

/** An id, a handle such as `member`, or the user. */
export type UserRef = string | User;
/** An id, a name such as `general`, or the channel. */
export type ChannelRef = string | Channel;
export type MessageRef = Pick<Message, 'channel' | 'ts'>;

/** A path on disk, or a file given by its name and content. */
export type Upload =
  string | { name: string; content: string | Uint8Array | Blob | { path: string }; mimetype?: string };

export const TEAM = { id: 'T0EXAMPLE', name: 'Example workspace', domain: 'example' };
export const PARTNER_TEAM_ID = 'T0PARTNER';
export const APP = { id: 'A0SKILLHAND', botId: 'B0SKILLHAND', userId: 'U0SKILLHAND' };
