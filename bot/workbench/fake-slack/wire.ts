import {
  APP,
  type Channel,
  type Message,
  PARTNER_TEAM_ID,
  type SlackFile,
  TEAM,
  type User,
  type View,
} from './model.ts';

/* The workspace's objects in the shapes that Slack sends. */

export type Json = Record<string, unknown>;

export function teamOf(user: User): string {
  return user.role === 'external' ? PARTNER_TEAM_ID : TEAM.id;
}

export function groupId(handle: string): string {
  return `S0${handle.toUpperCase().replace(/[^A-Z0-9]/g, '')}`;
}

export function wireUser(user: User): Json {
  const hasEmail = user.role !== 'bot' && user.role !== 'external';
  return {
    id: user.id,
    team_id: teamOf(user),
    name: user.name,
    real_name: user.realName,
    tz: user.tz,
    deleted: user.deleted ?? false,
    is_admin: user.role === 'admin',
    is_owner: false,
    is_bot: user.role === 'bot',
    is_restricted: user.role === 'guest',
    is_ultra_restricted: false,
    profile: { real_name: user.realName, display_name: user.name, email: hasEmail ? user.email : undefined },
  };
}

export function wireChannel(channel: Channel): Json {
  const { id, kind, members } = channel;
  const common = { id, is_im: kind === 'dm', is_archived: channel.archived ?? false };
  if (kind === 'dm') return { ...common, user: members.find((member) => member !== APP.userId) };
  return {
    ...common,
    name: channel.name,
    is_channel: true,
    is_mpim: false,
    is_private: kind === 'private',
    is_shared: kind === 'shared',
    is_ext_shared: kind === 'shared',
    is_member: members.includes(APP.userId),
    num_members: members.length,
    topic: { value: channel.topic },
  };
}

export function wireFile({ stub, ...file }: SlackFile): Json {
  return { ...file, mode: 'hosted', file_access: 'visible' };
}

export function wireMessage({ channel, visibleTo, files, reactions, ...message }: Message): Json {
  const attached = files?.map((file) => (file.stub ? { id: file.id, file_access: 'check_file_info' } : wireFile(file)));
  const reacted = reactions?.map((name) => ({ name, users: [APP.userId], count: 1 }));
  return { type: 'message', ...message, files: attached, reactions: reacted };
}

export function wireView({ user, ...view }: View, values: Json = {}): Json {
  return { private_metadata: '', callback_id: '', ...view, team_id: TEAM.id, app_id: APP.id, state: { values } };
}
