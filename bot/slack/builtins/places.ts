/** Who and where a name stands for, and whether the requester may go there. The bot is no way round a membership. */
import { isSlackUser } from '../../engine/people/directory.ts';
import { SkillError, z } from '../../skill-api/index.ts';
import type { Workspace } from '../workspace.ts';
import { asSkillError } from './slack-faults.ts';

/** A template shows these as mentions. */
export const channelId = z.string().meta({ 'x-slack': 'channel' });
export const userId = z.string().meta({ 'x-slack': 'user' });

/** The conversation for a person's id or address, or for a channel that the sender is in. */
export async function destinationOf(workspace: Workspace, to: string, sender: string): Promise<string> {
  const name = to.trim().replace(/^[@#]/, '');
  const user = name.includes('@')
    ? (await workspace.client.users.lookupByEmail({ email: name }).catch(asSkillError)).user?.id
    : /^[UW][A-Z0-9]+$/.exec(name)?.[0];
  const channel = await (user ? workspace.conversationOf(user) : joinedChannel(workspace, name, sender)).catch(
    asSkillError,
  );
  if (channel) return channel;
  throw new SkillError(404, `"${to}" is not a person's id or address, nor a channel that both you and the bot are in.`);
}

/** The id of a channel that both the bot and this person are in. */
export async function ownChannel(workspace: Workspace, given: string, user: string): Promise<string> {
  const channel = await joinedChannel(workspace, given.trim().replace(/^#/, ''), user).catch(asSkillError);
  if (!channel) throw new SkillError(404, `"${given}" is not a channel that both you and the bot are in.`);
  return channel;
}

/** What is read is answered where it was asked, and those who see the answer may not be in the channel. */
export async function readableChannel(
  workspace: Workspace,
  given: string,
  context: { channel: string; user: { id: string } },
): Promise<string> {
  const { channel: here, user } = context;
  if (given === here) return here;
  const channel = await ownChannel(workspace, given, user.id);
  if (channel === here || (here.startsWith('D') && isSlackUser(user.id))) return channel;
  const [from, to] = await Promise.all([
    workspace.conversation(channel),
    /^[CG]/.test(here) ? workspace.channel(here) : undefined,
  ]);
  if (from.is_channel && !from.is_private && !to?.shared) return channel;
  throw new SkillError(403, 'Not everyone here may see that channel. Ask there, or in a direct message to me.');
}

/** The bot's channels, or those of them that a person is in too. */
export function channelsOf(workspace: Workspace, user?: string): Promise<{ id: string; name: string }[]> {
  const options = { user, types: 'public_channel,private_channel', exclude_archived: true };
  return workspace.all('users.conversations', 'channels', options);
}

export async function joinedChannel(workspace: Workspace, name: string, user: string): Promise<string | undefined> {
  const isId = /^[CGD][A-Z0-9]+$/.test(name);
  const channel = isId ? name : (await channelsOf(workspace)).find((it) => it.name === name.toLowerCase())?.id;
  const isIn = channel && (!isSlackUser(user) || (await workspace.readersOf(channel)).includes(user));
  return isIn ? channel : undefined;
}
