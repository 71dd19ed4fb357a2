import { readFileSync } from 'node:fs';
import { isModalOf } from './methods/views.ts';
import type { ChannelRef, Message, Ping, SlackFile, UserRef, View } from './model.ts';
import { APP } from './model.ts';
import { textOf } from './plain-text.ts';
import type { Site } from './site.ts';
import type { ApiCall } from './web-api.ts';

const POLL_MS = 50;

type Found<T> = Exclude<T, false | null | undefined | 0 | ''>;

export interface Observing {
  /** Everything in a channel, oldest first, thread replies included and ephemeral messages not. */
  messages(channel: ChannelRef): Message[];
  /** The replies to a message, without the message itself. */
  thread(channel: ChannelRef, ts: string): Message[];
  ephemerals(user?: UserRef): Message[];
  /** The user's topmost open modal. */
  modal(user?: UserRef): View | undefined;
  home(user?: UserRef): View | undefined;
  /** The files that the bot has uploaded. */
  uploads(): (SlackFile & { bytes: Buffer })[];
  bytes(file: string | Pick<SlackFile, 'id'>): Buffer;
  /** The latest Web API calls, oldest first. */
  calls(method?: string): ApiCall[];
  /** Of all calls since the start, by method. */
  tally(): Site['tally'];
  /** Whom the bot's new messages notified. As in Slack, an update notifies nobody: check those with `mentionsIn`. */
  pings(): Ping[];
  /** Resolves with the first truthy result. On timeout, the error shows the latest messages and refused calls. */
  waitFor<T>(find: () => T | Promise<T>, options?: { timeoutMs?: number }): Promise<Found<T>>;
  /** Returns the function that unsubscribes. */
  onChange(listener: () => void): () => void;
}

export function observing({ workspace, files, tally }: Site, calls: ApiCall[]): Observing {
  const idOf = (user: UserRef = 'member'): string => workspace.user(user).id;

  function recentActivity(): string {
    const messages = workspace.messages.slice(-10).map((each) => `${workspace.user(each.user).name}: ${textOf(each)}`);
    const refused = calls.filter(({ error }) => error).slice(-5);
    return [...messages, ...refused.map(({ method, error, details = [] }) => `${method}: ${error} ${details}`)].join(
      '\n',
    );
  }

  function nextChange(): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        workspace.off('change', wake);
        resolve();
      };
      // The predicate may watch something other than the workspace.
      const timer = setTimeout(wake, POLL_MS);
      workspace.on('change', wake);
    });
  }

  return {
    messages: (channel) => workspace.history(workspace.channel(channel).id),
    thread: (channel, ts) => workspace.replies({ channel: workspace.channel(channel).id, ts }),
    ephemerals: (user) => workspace.messages.filter(({ visibleTo }) => (user ? visibleTo === idOf(user) : visibleTo)),
    modal: (user) => workspace.views.findLast(isModalOf(idOf(user))),
    home: (user) => workspace.views.find((view) => view.type === 'home' && view.user === idOf(user)),
    uploads: () =>
      files.all().flatMap(({ file, path }) => (file.user === APP.userId ? { ...file, bytes: readFileSync(path) } : [])),
    bytes(file) {
      const stored = files.get(typeof file === 'string' ? file : file.id);
      if (stored?.stage !== 'complete') throw new Error('This workspace has no such file.');
      return readFileSync(stored.path);
    },
    calls: (method) => calls.filter((call) => !method || call.method === method),
    tally: () => structuredClone(tally),
    pings: () => [...workspace.pings],
    async waitFor<T>(find: () => T | Promise<T>, { timeoutMs = 20_000 } = {}) {
      const deadlineMs = Date.now() + timeoutMs;
      for (;;) {
        const found = await find();
        if (found) return found as Found<T>;
        if (Date.now() > deadlineMs) throw new Error(`Waited ${timeoutMs} ms for ${find}\n${recentActivity()}`);
        await nextChange();
      }
    },
    onChange(listener) {
      workspace.on('change', listener);
      return () => workspace.off('change', listener);
    },
  };
}
