import { UsageError } from '../../../errors.ts';
import { channelsOf } from '../../../slack/builtins/places.ts';
import { unless, type Workspace } from '../../../slack/workspace.ts';
import { INVITE, NO_CHANNEL } from './slack-faults.ts';

/** By itself, or in a link to the channel. A member's stands for the bot's direct messages with them. */
const ID = /^(?:https:\S+\/archives\/)?(?<id>[CGDUW][A-Z0-9]{2,})(?:\/\S*)?$/;

/** The id of a channel that the bot can post in. Throws otherwise. */
export async function findChannel(workspace: Workspace, given: string): Promise<string> {
  const id = ID.exec(given)?.groups?.id;
  if (!id) return findByName(workspace, given.replace(/^#/, '').toLowerCase());
  const channel = await workspace.conversationOf(id);
  // The check of the token has named a missing scope, and an id can be used without this one.
  const info = await workspace.client.conversations.info({ channel }).catch(unless('missing_scope'));
  if (info?.channel?.is_archived) throw new UsageError(`${given} is archived. Name another channel.`);
  if (info?.channel?.is_member === false) throw notIn(given);
  return channel;
}

async function findByName(workspace: Workspace, name: string): Promise<string> {
  const joined = (await channelsOf(workspace)).find((it) => it.name === name);
  if (joined) return joined.id;
  if ((await workspace.publicChannels('all')).some((it) => it.name === name)) throw notIn(`#${name}`);
  throw new UsageError(`#${name} was not found. ${NO_CHANNEL}`);
}

function notIn(channel: string): UsageError {
  return new UsageError(`The bot is not in ${channel}. ${INVITE}`);
}
