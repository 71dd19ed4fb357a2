import { type Attaching, attachmentsOf } from './attachments.ts';
import { acceptBlocks } from './block-limits.ts';
import { type Delivery, type EventAck, isAcknowledged } from './delivery.ts';
import { newId } from './ids.ts';
import {
  type Ack,
  APP,
  type Channel,
  type ChannelRef,
  type Message,
  type MessageRef,
  TEAM,
  type Upload,
  type User,
  type UserRef,
} from './model.ts';
import type { Site } from './site.ts';
import { encodeTyped } from './typed-text.ts';
import { type Json, teamOf, wireMessage } from './wire.ts';

/** Who acts, and where. Default: Member, in #general. The channel `dm` is that user's conversation with the bot. */
export interface Place {
  user?: UserRef;
  channel?: ChannelRef;
}

export interface Saying extends Place, Attaching {
  /** As typed: `@skillhand chart this`. */
  text?: string;
  /** The text is already in Slack's markup. */
  raw?: boolean;
  threadTs?: string;
  /** Also send a reply to the channel. */
  broadcast?: boolean;
  files?: Upload[];
  /** Deliver files as Connect stubs. Default: in a shared channel. */
  fileStubs?: boolean;
  /** For a message by another bot. */
  blocks?: unknown[];
  /** Slack sometimes leaves the files out of `app_mention`, and either twin may come first. */
  bareMention?: 'first' | 'last';
}

/** `status` and `body` are those of the first delivery that failed, if any did. */
export interface Said extends EventAck, MessageRef {
  message: Message;
  /** What was sent, for `deliver` to send again, and the ack of each. */
  payloads: Json[];
  acks: Ack[];
}

const CHANNEL_TYPES = { public: 'channel', shared: 'channel', private: 'group', dm: 'im' };

export function locate({ workspace }: Site, place: Place): { user: User; channel: Channel } {
  const user = workspace.user(place.user ?? 'member');
  const channel = place.channel === 'dm' ? workspace.dm(user) : workspace.channel(place.channel ?? 'general');
  // Bots post through webhooks too, which need no membership.
  if (user.role !== 'bot' && !channel.members.includes(user.id)) {
    throw new Error(`${user.realName} is not in #${channel.name}.`);
  }
  return { user, channel };
}

/** Posts as a person, or as another bot if the user is one, and tells the app. */
export async function say(site: Site, delivery: Delivery, saying: Saying): Promise<Said> {
  const { user, channel } = locate(site, saying);
  const { text = '', files: uploads = [], fileStubs = channel.kind === 'shared' } = saying;
  const files = await Promise.all(uploads.map((upload) => site.files.add(upload, user.id)));
  const attachments = attachmentsOf(site.workspace, saying);
  const message = site.workspace.post({
    ...(attachments.length > 0 && { attachments }),
    channel: channel.id,
    user: user.id,
    text: saying.raw ? text : encodeTyped(site.workspace, text),
    thread_ts: saying.threadTs,
    ...(saying.broadcast && { subtype: 'thread_broadcast' }),
    ...(saying.blocks && { blocks: acceptBlocks(saying.blocks) }),
    ...(files.length > 0 && { subtype: 'file_share', files: files.map((file) => ({ ...file, stub: fileStubs })) }),
    ...(user.role === 'bot' && { bot_id: `B${user.id.slice(1)}`, app_id: `A${user.id.slice(1)}` }),
  });
  return announce(site, delivery, message, messageEvent(site, message), saying.bareMention);
}

/** Slack reports an edit as `message_changed`, and repeats `app_mention` if the new text has a mention. */
export async function edit(
  site: Site,
  delivery: Delivery,
  change: { message: MessageRef; text: string },
): Promise<Said> {
  const { workspace } = site;
  const before = workspace.find(change.message);
  if (!before) throw new Error('That message does not exist.');
  const ts = workspace.nextTs();
  const message = workspace.revise(before, {
    text: encodeTyped(workspace, change.text),
    edited: { user: before.user, ts },
  });
  return announce(site, delivery, message, {
    type: 'message',
    subtype: 'message_changed',
    hidden: true,
    channel: message.channel,
    channel_type: CHANNEL_TYPES[workspace.channel(message.channel).kind],
    ts,
    event_ts: ts,
    message: wireMessage(message),
    previous_message: wireMessage(before),
  });
}

export function openHome({ workspace }: Site, delivery: Delivery, ref: UserRef): Promise<EventAck> {
  const channel = workspace.dm(ref);
  const event = { type: 'app_home_opened', user: workspace.user(ref).id, channel: channel.id, tab: 'home' };
  return delivery.sendEvent(envelope({ ...event, event_ts: workspace.nextTs() }, channel));
}

/** Presses Stop on the agent session of a thread. */
export function stop(site: Site, delivery: Delivery, place: Place & { threadTs: string }): Promise<EventAck> {
  const { user, channel } = locate(site, place);
  const event = { type: 'agent_session_stopped', user: user.id, channel: channel.id, thread_ts: place.threadTs };
  return delivery.sendEvent(
    envelope({ ...event, streaming_message_ts: [], event_ts: site.workspace.nextTs() }, channel),
  );
}

/** Sends the bot its own post, once. */
export function echo(site: Site, delivery: Delivery, message: Message): void {
  if (!site.settings.echo || message.user !== APP.userId || message.visibleTo) return;
  const channel = site.workspace.channel(message.channel);
  if (channel.members.includes(APP.userId)) void delivery.send(envelope(messageEvent(site, message), channel));
}

async function announce(
  site: Site,
  delivery: Delivery,
  message: Message,
  event: Json,
  bareMention?: Saying['bareMention'],
): Promise<Said> {
  const channel = site.workspace.channel(message.channel);
  const events = channel.members.includes(APP.userId) ? [event] : [];
  if (events.length > 0 && channel.kind !== 'dm' && message.text.includes(`<@${APP.userId}>`)) {
    const { subtype, channel_type, ...mention } = messageEvent(site, message);
    events.push({ ...mention, type: 'app_mention', ...(bareMention && { files: undefined }) });
  }
  const payloads = events.map((each) => envelope(each, channel));
  const acks: EventAck[] = bareMention ? [] : await Promise.all(payloads.map((it) => delivery.sendEvent(it)));
  if (bareMention === 'first') payloads.reverse();
  if (bareMention) for (const payload of payloads) acks.push(await delivery.sendEvent(payload));
  const { status, body } = worst(acks);
  const settled = Promise.all(acks.map((ack) => ack.settled)).then(worst);
  return { status, body, settled, acks, payloads, message, channel: message.channel, ts: message.ts };
}

function worst(acks: Ack[]): Ack {
  return acks.find((ack) => !isAcknowledged(ack)) ?? acks[0] ?? { status: 0, body: 'the app is not in this channel' };
}

function messageEvent({ workspace }: Site, message: Message): Json {
  const { id, kind } = workspace.channel(message.channel);
  const team = teamOf(workspace.user(message.user));
  return {
    ...wireMessage(message),
    channel: id,
    channel_type: CHANNEL_TYPES[kind],
    event_ts: message.ts,
    team,
    ...(kind === 'shared' && { user_team: team, source_team: team }),
  };
}

function envelope(event: Json, channel: Channel): Json {
  return {
    type: 'event_callback',
    team_id: TEAM.id,
    api_app_id: APP.id,
    event_id: newId('Ev'),
    event_time: Math.floor(Date.now() / 1000),
    authorizations: [{ team_id: TEAM.id, user_id: APP.userId, is_bot: true, is_enterprise_install: false }],
    is_ext_shared_channel: channel.kind === 'shared',
    event,
  };
}
