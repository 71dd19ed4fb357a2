import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Channel, User } from '../../fake-slack/model.ts';
import { Avatar, Icon, type IconName } from './icons.tsx';
import { useSession } from './session.ts';

const ROLES: Record<User['role'], string> = {
  admin: 'Workspace admin',
  member: 'Full member',
  guest: 'Guest account',
  external: 'Another organisation',
  bot: 'App',
};

export function Sidebar({ onSwitch }: { onSwitch(user: string): void }): JSX.Element {
  const { workspace, channels, users, me, bot, templates, screen, show } = useSession();
  const unreadIn = useUnread();
  const link = (channel: Channel): JSX.Element => (
    <PlaceLink
      key={channel.id}
      place={channel.id}
      icon={channel.kind}
      unread={unreadIn(channel)}
      label={channel.kind === 'dm' ? 'Direct message' : channel.name}
    />
  );
  return (
    <aside class="sidebar">
      <header class="brand">
        <Avatar user={bot} />
        <div>
          <h1>Skillhand</h1>
          <small>{workspace}</small>
        </div>
      </header>
      <nav aria-label="Conversations">
        <h2>Channels</h2>
        {channels.filter(({ kind }) => kind !== 'dm').map(link)}
        <h2>{bot.realName}</h2>
        {channels.filter(({ kind }) => kind === 'dm').map(link)}
        <PlaceLink place="home" icon="home" label="App Home" unread={0} />
        {templates.length > 0 && (
          <details>
            <summary>
              <h2>Templates</h2>
            </summary>
            {templates.map(({ name }) => (
              <button
                key={name}
                type="button"
                aria-pressed={screen.template === name}
                onClick={() => show({ template: name })}
              >
                <Icon name="join" />
                <span>{name}</span>
              </button>
            ))}
          </details>
        )}
      </nav>
      <fieldset class="people">
        <legend>Act as</legend>
        {users
          .filter(({ role }) => role !== 'bot')
          .map((user) => (
            <button
              key={user.id}
              type="button"
              aria-label={`Act as ${user.realName}`}
              aria-pressed={user.id === me.id}
              onClick={() => onSwitch(user.id)}
            >
              <Avatar user={user} />
              <span>
                {user.realName}
                <small>
                  {user.role === 'member' && user.groups.length > 0 ? `In ${user.groups.join(', ')}` : ROLES[user.role]}
                </small>
              </span>
            </button>
          ))}
      </fieldset>
    </aside>
  );
}

function PlaceLink({
  place,
  icon,
  label,
  unread,
}: {
  place: string;
  icon: IconName;
  label: string;
  unread: number;
}): JSX.Element {
  const { screen, visit } = useSession();
  return (
    <button
      type="button"
      aria-label={label}
      aria-current={screen.place === place ? 'page' : undefined}
      onClick={() => visit(place)}
    >
      <Icon name={icon} />
      <span>{label}</span>
      {unread > 0 && <b class="unread">{unread}</b>}
    </button>
  );
}

/** Counts what others have posted in a channel since it was last on screen. */
function useUnread(): (channel: Channel) => number {
  const { messages, screen, me } = useSession();
  const newest = messages.at(-1)?.ts ?? '';
  const loadedAt = useRef(newest);
  const readUpTo = useRef(new Map<string | undefined, string>());
  useEffect(() => void readUpTo.current.set(screen.place, newest));
  return ({ id }) => {
    const since = readUpTo.current.get(id) ?? loadedAt.current;
    return id === screen.place
      ? 0
      : messages.filter(({ channel, ts, user }) => channel === id && ts > since && user !== me.id).length;
  };
}
