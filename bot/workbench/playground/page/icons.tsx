import type { JSX } from 'preact';
import type { User } from '../../fake-slack/model.ts';

export const PATHS = {
  public: 'M5 9h15M4 15h15M10.5 4l-2 16M15.5 4l-2 16',
  private: 'M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 0 1 7 0v3',
  shared: 'M9 6l6 6-6 6-6-6zM15 6l6 6-6 6-6-6z',
  dm: 'M4 5h16v11h-9l-4 4v-4H4z',
  home: 'M4 11l8-7 8 7v9h-5v-6H9v6H4z',
  close: 'M6 6l12 12M18 6L6 18',
  attach: 'M19 12l-6.5 6.5a4.6 4.6 0 0 1-6.5-6.5l7-7a3.1 3.1 0 0 1 4.4 4.4l-7 7a1.5 1.5 0 0 1-2.2-2.2L14.5 8',
  send: 'M12 19V5M6 11l6-6 6 6',
  file: 'M6 3h8l4 4v14H6zM14 3v4h4',
  download: 'M12 4v11M7 11l5 5 5-5M5 20h14',
  run: 'M4 6h8M8 12h9M14 18h6',
  shortcut: 'M13 3L5 14h6l-1 7 8-11h-6z',
  check: 'M5 13l4.5 4.5L19 7',
  skip: 'M6 12h12',
  undo: 'M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3',
  clock: 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 7v5l3 2',
  repeat: 'M4 11V9a3 3 0 0 1 3-3h13M17 3l3 3-3 3M20 13v2a3 3 0 0 1-3 3H4M7 21l-3-3 3-3',
  join: 'M5 4v3a5 5 0 0 0 5 5h4a5 5 0 0 0 5-5V4M12 12v8',
  eye: 'M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: IconName; label: string; onClick(): void }): JSX.Element {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}

export function Avatar({ user }: { user: User }): JSX.Element {
  if (user.name === 'skillhand') return <img class="avatar" src="/icon.svg" alt="" />;
  return (
    <span class="avatar" data-user={user.name} aria-hidden="true">
      {user.realName.slice(0, 2)}
    </span>
  );
}
