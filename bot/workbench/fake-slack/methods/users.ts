import { ApiError } from '../api-error.ts';
import { APP, TEAM } from '../model.ts';
import type { Site } from '../site.ts';
import { groupId, teamOf, wireUser } from '../wire.ts';
import { isTrue, knownUser, type Methods, page } from './method.ts';

export const userMethods: Methods = {
  'auth.test': {
    tier: 'special',
    run: (site) => ({
      url: `${site.origin}/`,
      team: TEAM.name,
      team_id: TEAM.id,
      user: knownUser(site, APP.userId).name,
      user_id: APP.userId,
      bot_id: APP.botId,
      is_enterprise_install: false,
    }),
  },
  'users.info': {
    tier: 4,
    scope: 'users:read',
    run(site, args) {
      const user = knownUser(site, args.user);
      const locale = String(args.include_locale) === 'true' ? (user.locale ?? 'en-US') : undefined;
      return { user: { ...wireUser(user), locale } };
    },
  },
  'users.list': {
    tier: 2,
    scope: 'users:read',
    run: ({ workspace }, args) =>
      page('members', workspace.users.filter((user) => teamOf(user) === TEAM.id).map(wireUser), args),
  },
  'users.lookupByEmail': {
    tier: 3,
    scope: 'users:read.email',
    run({ workspace }, args) {
      const user = workspace.users.find((each) => each.email === args.email?.toLowerCase() && teamOf(each) === TEAM.id);
      if (!user) throw new ApiError('users_not_found');
      return { user: wireUser(user) };
    },
  },
  'usergroups.list': {
    tier: 2,
    scope: 'usergroups:read',
    run: (site, args) => ({
      usergroups: groups(site).map(({ users, ...group }) => (isTrue(args.include_users) ? { ...group, users } : group)),
    }),
  },
  'usergroups.users.list': {
    tier: 2,
    scope: 'usergroups:read',
    run(site, args) {
      const group = groups(site).find(({ id }) => id === args.usergroup);
      if (!group) throw new ApiError('no_such_subteam');
      return { users: group.users };
    },
  },
};

function groups({ workspace }: Site): { id: string; handle: string; name: string; users: string[] }[] {
  const handles = new Set(workspace.users.flatMap((user) => user.groups));
  return [...handles].map((handle) => ({
    id: groupId(handle),
    handle,
    name: handle,
    users: workspace.users.filter((user) => user.groups.includes(handle)).map(({ id }) => id),
  }));
}
