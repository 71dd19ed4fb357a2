import { APP, type Channel, type User } from './model.ts';
import type { Workspace } from './workspace.ts';

export interface Examples {
  users: Record<'admin' | 'member' | 'approver' | 'guest' | 'external' | 'bot' | 'otherBot', User>;
  channels: Record<'general' | 'ops' | 'private' | 'shared', Channel>;
}

/** One user for each role that a bot must tell apart, and one channel of each kind. */
export function addExamples(workspace: Workspace): Examples {
  const users = {
    member: workspace.addUser({ id: 'U0MEMBER', name: 'member', tz: 'America/New_York', groups: ['engineering'] }),
    approver: workspace.addUser({
      id: 'U0APPROVER',
      name: 'approver',
      tz: 'Asia/Shanghai',
      groups: ['approvers', 'ops'],
    }),
    admin: workspace.addUser({
      id: 'U0ADMIN',
      name: 'admin',
      role: 'admin',
      tz: 'Europe/London',
      groups: ['admins', 'ops'],
    }),
    guest: workspace.addUser({ id: 'U0GUEST', name: 'guest', role: 'guest' }),
    external: workspace.addUser({
      id: 'U0EXTERNAL',
      name: 'external',
      realName: 'External partner',
      role: 'external',
      email: 'partner@example.org',
      tz: 'Europe/Berlin',
    }),
    bot: workspace.addUser({ id: APP.userId, name: 'skillhand', role: 'bot' }),
    otherBot: workspace.addUser({ id: 'U0MONITOR', name: 'monitor', role: 'bot' }),
  };
  const { member, approver, admin, guest, external, bot, otherBot } = users;
  const staff = [member, approver, admin, bot];
  const channels = {
    general: workspace.addChannel({
      id: 'C0GENERAL',
      name: 'general',
      topic: 'Everyday work',
      members: [...staff, guest],
    }),
    ops: workspace.addChannel({
      id: 'C0OPS',
      name: 'ops',
      topic: 'Deploys and incidents',
      members: [...staff, otherBot],
    }),
    private: workspace.addChannel({
      id: 'C0PRIVATE',
      name: 'leadership',
      kind: 'private',
      topic: 'Private to Admin and Approver',
      members: [admin, approver, bot],
    }),
    shared: workspace.addChannel({
      id: 'C0SHARED',
      name: 'partners',
      kind: 'shared',
      topic: 'Shared with another organisation',
      members: [...staff, external],
    }),
  };
  return { users, channels };
}
