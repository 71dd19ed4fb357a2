import { elementsOf } from './block-limits.ts';
import { type Delivery, isAcknowledged } from './delivery.ts';
import { selection } from './form-state.ts';
import { type Ack, APP, type Message, type MessageRef, TEAM, type User, type UserRef, type View } from './model.ts';
import { textOf } from './plain-text.ts';
import { respond, responseUrl } from './response-url.ts';
import type { Site } from './site.ts';
import { locate, type Place } from './speaking.ts';
import { encodeTyped } from './typed-text.ts';
import { readArguments } from './web-api.ts';
import { type Json, teamOf, wireMessage, wireView } from './wire.ts';

export type Sent = Ack & { payload: Json };

export interface Command extends Place {
  command: string;
  text?: string;
  /** The manifest's `should_escape`: whether names and links arrive as tokens. Default: true. */
  escape?: boolean;
}

/** Names a message or a view, and in it an element by `actionId` or `label`. */
export interface Click {
  user?: UserRef;
  /** A whole message is clicked as it was when read, like a screen that has not caught up with an update. */
  message?: MessageRef | Message;
  view?: View;
  actionId?: string;
  blockId?: string;
  label?: string;
  /** What to pick, if the element is a menu. */
  value?: string | string[];
}

export interface Shortcut {
  user?: UserRef;
  message: MessageRef;
  callbackId: string;
}

/** The fields that every interactive payload has. */
export function interaction({ tickets }: Site, type: string, user: User): Json {
  return {
    type,
    api_app_id: APP.id,
    team: { id: TEAM.id, domain: TEAM.domain },
    user: { id: user.id, username: user.name, name: user.name, team_id: teamOf(user) },
    trigger_id: tickets.issueTrigger(user.id),
    is_enterprise_install: false,
  };
}

export async function command(site: Site, delivery: Delivery, given: Command): Promise<Sent> {
  const { user, channel } = locate(site, given);
  if (user.role === 'external')
    throw new Error("People from another organisation cannot use this workspace's commands.");
  const target = { user: user.id, channel: channel.id };
  const { text = '' } = given;
  const payload = {
    command: given.command,
    text: given.escape === false ? text : encodeTyped(site.workspace, text),
    team_id: TEAM.id,
    team_domain: TEAM.domain,
    api_app_id: APP.id,
    channel_id: channel.id,
    channel_name: channel.kind === 'dm' ? 'directmessage' : channel.name,
    user_id: user.id,
    user_name: user.name,
    is_enterprise_install: 'false',
    response_url: responseUrl(site, target),
    trigger_id: site.tickets.issueTrigger(user.id),
  };
  const ack = await delivery.send(payload);
  const reply = readArguments(typeof ack.body === 'object' ? { ...ack.body } : { text: ack.body });
  if (!isAcknowledged(ack)) respond(site, target, { text: `${given.command} failed because the app did not respond.` });
  else if (reply.text || reply.blocks) respond(site, target, reply);
  return { ...ack, payload };
}

export async function click(site: Site, delivery: Delivery, given: Click): Promise<Sent> {
  const user = site.workspace.user(given.user ?? given.view?.user ?? 'member');
  const surface = given.view ?? seenMessage(site, user, given.message);
  const payload = {
    ...interaction(site, 'block_actions', user),
    ...('id' in surface ? viewContext(surface) : messageContext(site, user, surface)),
    actions: [{ ...action(site, surface, given), action_ts: site.workspace.nextTs() }],
  };
  return { ...(await delivery.send(payload)), payload };
}

export async function shortcut(site: Site, delivery: Delivery, given: Shortcut): Promise<Sent> {
  const user = site.workspace.user(given.user ?? 'member');
  const message = seenMessage(site, user, given.message);
  const payload = {
    ...interaction(site, 'message_action', user),
    callback_id: given.callbackId,
    action_ts: site.workspace.nextTs(),
    channel: { id: message.channel, name: site.workspace.channel(message.channel).name },
    message_ts: message.ts,
    message: wireMessage(message),
    response_url: responseUrl(site, { user: user.id, channel: message.channel }),
  };
  return { ...(await delivery.send(payload)), payload };
}

function seenMessage(site: Site, user: User, ref: Click['message']): Message {
  const message = ref && ('text' in ref ? ref : site.workspace.find(ref));
  if (!message || (message.visibleTo ?? user.id) !== user.id) throw new Error(`${user.realName} sees no such message.`);
  locate(site, { user, channel: message.channel });
  return message;
}

function action(site: Site, surface: Message | View, { actionId, blockId, label, value = [] }: Click): Json {
  for (const block of (surface.blocks ?? []).filter(({ block_id }) => !blockId || block_id === blockId)) {
    const element = elementsOf(block).find((each) =>
      actionId ? each.action_id === actionId : (each.type === 'button' ? each.text : each.placeholder)?.text === label,
    );
    if (!element) continue;
    const { type, action_id } = element;
    return { type, action_id, block_id: block.block_id, ...selection(site, element, [value].flat()) };
  }
  throw new Error(`There is no "${actionId ?? label}" to click in:\n${textOf({ blocks: surface.blocks })}`);
}

function viewContext(view: View): Json {
  return { container: { type: 'view', view_id: view.id }, view: wireView(view) };
}

function messageContext(site: Site, user: User, message: Message): Json {
  const { channel, ts, thread_ts } = message;
  const isEphemeral = message.visibleTo !== undefined;
  return {
    container: { type: 'message', message_ts: ts, thread_ts, channel_id: channel, is_ephemeral: isEphemeral },
    channel: { id: channel, name: site.workspace.channel(channel).name },
    // Slack keeps no copy of an ephemeral message, so it cannot send one.
    message: isEphemeral ? undefined : wireMessage(message),
    state: { values: {} },
    response_url: responseUrl(site, { user: user.id, channel, source: { channel, ts } }),
  };
}
