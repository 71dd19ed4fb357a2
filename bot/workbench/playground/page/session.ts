import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Channel, Message, SlackFile } from '../../fake-slack/model.ts';
import type { Action, Outcome, Snapshot } from '../protocol.ts';

/** What is on screen. */
export interface Screen {
  /** A channel's id, or `home`. */
  place?: string;
  threadTs?: string;
  runId?: string;
  template?: string;
  picture?: SlackFile;
  /** When the user last made a request. Its thread opens as soon as it has a reply. */
  followFrom?: string;
}

export interface Session extends Snapshot {
  screen: Screen;
  show(changes: Screen): void;
  /** Goes to a channel or the App Home, closing all panels. */
  visit(place: string): void;
  /** Shows any problem to the user. */
  act(action: Action, form?: FormData): Promise<Outcome>;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('This component belongs inside the workspace.');
  return session;
}

export function titleOf(channel: Channel, { bot }: Snapshot): string {
  return channel.kind === 'dm' ? bot.realName : `#${channel.name}`;
}

export function repliesTo(parent: Message, { messages }: Snapshot): Message[] {
  return messages.filter(({ channel, thread_ts }) => thread_ts === parent.ts && channel === parent.channel);
}

export function runOf({ metadata }: Message): string | undefined {
  const run = metadata?.event_type === 'skillhand' ? metadata.event_payload.run : undefined;
  return typeof run === 'string' ? run : undefined;
}
