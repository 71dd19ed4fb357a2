import { EventEmitter } from 'node:events';
import { newId } from './ids.ts';
import {
  APP,
  type Channel,
  type ChannelRef,
  type Message,
  type MessageRef,
  type Ping,
  type User,
  type UserRef,
  type View,
} from './model.ts';
import { mentionsIn } from './plain-text.ts';
import { recordsIn } from './records.ts';

export type NewUser = Partial<User> & Pick<User, 'name'>;
/** By default a channel is public, and holds the bot and every full member. */
export type NewChannel = Partial<Omit<Channel, 'members'>> & { name: string; members?: UserRef[] };

/** The people, conversations and views of one workspace. Whoever changes one in place must call `changed`. */
export class Workspace extends EventEmitter<{ change: []; post: [Message] }> {
  readonly users: User[] = [];
  readonly channels: Channel[] = [];
  /** Oldest first, ephemeral ones included. */
  readonly messages: Message[] = [];
  /** Open modals, bottom of the stack first, and App Homes. */
  readonly views: View[] = [];
  readonly pings: Ping[] = [];
  #lastMicros = 0;
  #keptChannels = recordsIn<Channel>(undefined, 'channels');
  #keptMessages = recordsIn<Message>(undefined, 'messages');

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  /** Takes up the conversations that a folder holds, and keeps each later channel and message there. */
  keepIn(folder: string, restore: (message: Message) => Message): void {
    this.#keptChannels = recordsIn(folder, 'channels');
    this.#keptMessages = recordsIn(folder, 'messages');
    this.channels.push(...this.#keptChannels.load());
    for (const message of this.#keptMessages.load()) this.messages.push(restore(message));
    // Timestamps go on rising, even if the clock was set back.
    this.#lastMicros = Number(this.messages.at(-1)?.ts.replace('.', '') ?? 0);
  }

  changed(): void {
    this.emit('change');
  }

  addUser(given: NewUser): User {
    const { name } = given;
    const realName = name.charAt(0).toUpperCase() + name.slice(1);
    const email = `${name}@example.com`;
    const user: User = { id: newId('U'), realName, role: 'member', email, tz: 'UTC', groups: [], ...given };
    this.users.push(user);
    this.changed();
    return user;
  }

  addChannel(given: NewChannel): Channel {
    const everyone = this.users.filter(({ id, role }) => id === APP.userId || role === 'member' || role === 'admin');
    const members = (given.members ?? everyone).map((ref) => this.user(ref).id);
    const channel: Channel = { id: newId('C'), kind: 'public', topic: '', ...given, members };
    this.#keptChannels.save(channel.id, channel);
    this.channels.push(channel);
    this.changed();
    return channel;
  }

  reviseChannel(channel: Channel, changes: Partial<Channel>): Channel {
    this.#keptChannels.save(channel.id, Object.assign(channel, changes));
    this.changed();
    return channel;
  }

  user(ref: UserRef): User {
    const key = typeof ref === 'string' ? ref : ref.id;
    const user = this.users.find(({ id, name }) => id === key || name === key);
    if (!user) throw new Error(`This workspace has no user "${key}".`);
    return user;
  }

  channel(ref: ChannelRef): Channel {
    const key = typeof ref === 'string' ? ref.replace(/^#/, '') : ref.id;
    const channel = this.channels.find(({ id, name }) => id === key || name === key);
    if (!channel) throw new Error(`This workspace has no channel "${key}".`);
    return channel;
  }

  /** The user's conversation with the bot. */
  dm(ref: UserRef): Channel {
    const user = this.user(ref);
    const id = `D${user.id.slice(1)}`;
    const open = this.channels.find((channel) => channel.id === id);
    return open ?? this.addChannel({ id, name: `dm-${user.name}`, kind: 'dm', members: [user, APP.userId] });
  }

  nextTs(): string {
    this.#lastMicros = Math.max(this.#lastMicros + 1, Date.now() * 1000);
    return String(this.#lastMicros).replace(/(\d{6})$/, '.$1');
  }

  post(content: Omit<Message, 'ts'>): Message {
    const message: Message = { ...content, ts: this.nextTs() };
    // A reply to a reply joins the same thread; a reply to nothing lands in the channel.
    const parent = content.thread_ts && this.find({ channel: content.channel, ts: content.thread_ts });
    if (parent) message.thread_ts = parent.thread_ts ?? parent.ts;
    else delete message.thread_ts;
    this.#keep(message);
    this.messages.push(message);
    if (message.user === APP.userId && !message.visibleTo) {
      this.pings.push(...mentionsIn(message).map((target) => ({ target, channel: message.channel, ts: message.ts })));
    }
    this.emit('post', message);
    this.changed();
    return message;
  }

  /** As in Slack, what only one person sees does not last. It may be a new token. */
  #keep(message: Message): void {
    if (!message.visibleTo) this.#keptMessages.save(message.ts, message);
  }

  find({ channel, ts }: MessageRef): Message | undefined {
    return this.messages.findLast((message) => message.ts === ts && message.channel === channel);
  }

  /** Replaces rather than edits, so that a message which a caller holds stays as it was when they read it. */
  revise(message: Message, changes: Partial<Message>): Message {
    const revised = { ...message, ...changes };
    this.#keep(revised);
    this.messages[this.messages.lastIndexOf(message)] = revised;
    this.changed();
    return revised;
  }

  remove(message: Message): void {
    this.#keptMessages.remove(message.ts);
    this.messages.splice(this.messages.lastIndexOf(message), 1);
    this.changed();
  }

  /** Everything that a channel's members can see, thread replies included. */
  history(channel: string): Message[] {
    return this.messages.filter((message) => message.channel === channel && !message.visibleTo);
  }

  replies({ channel, ts }: MessageRef): Message[] {
    const later = this.messages.slice(this.messages.findLastIndex((message) => message.ts === ts) + 1);
    return later.filter((message) => message.thread_ts === ts && message.channel === channel && !message.visibleTo);
  }

  /** Adds a view, or replaces the one with its id. */
  show(view: View): View {
    const index = this.views.findIndex(({ id }) => id === view.id);
    this.views[index < 0 ? this.views.length : index] = view;
    this.changed();
    return view;
  }

  hide(matches: (view: View) => boolean): void {
    this.views.splice(0, this.views.length, ...this.views.filter((view) => !matches(view)));
    this.changed();
  }
}
