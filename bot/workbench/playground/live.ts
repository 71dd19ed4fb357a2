import { basename } from 'node:path';
import type { Response } from 'express';
import { TEAM, type User } from '../fake-slack/model.ts';
import type { PlaygroundOptions } from './options.ts';
import type { Snapshot } from './protocol.ts';

const COALESCE_MS = 30;

/** Streams a user's view of the workspace as server-sent events, until the page goes away. */
export function streamSnapshots(options: PlaygroundOptions, me: User, response: Response): void {
  let last = '';
  let timer: NodeJS.Timeout | undefined;

  function send(): void {
    timer = undefined;
    if (response.writableNeedDrain) return;
    const next = JSON.stringify(snapshotFor(options, me));
    if (next !== last) response.write(`data: ${next}\n\n`);
    last = next;
  }

  function sendSoon(): void {
    timer ??= setTimeout(send, COALESCE_MS);
  }

  const unsubscribe = options.slack.onChange(sendSoon);
  response.on('drain', sendSoon).on('close', () => {
    unsubscribe();
    clearTimeout(timer);
  });
  response.type('text/event-stream').write('retry: 1000\n\n');
  send();
}

function snapshotFor(
  { slack, suggestions, commands = [], shortcuts = [], templates }: PlaygroundOptions,
  me: User,
): Snapshot {
  // Opening the DM puts it among the channels.
  slack.dm(me);
  const channels = slack.workspace.channels.filter(({ members }) => members.includes(me.id));
  const joined = new Set(channels.map(({ id }) => id));
  return {
    workspace: TEAM.name,
    me,
    bot: slack.users.bot,
    users: slack.workspace.users,
    channels,
    messages: slack.workspace.messages.filter(
      ({ channel, visibleTo = me.id }) => joined.has(channel) && visibleTo === me.id,
    ),
    modal: slack.modal(me),
    home: slack.home(me),
    suggestions: suggestions.map(({ label, text, files }) => ({
      label,
      text,
      fileNames: files.map((path) => basename(path)),
    })),
    commands,
    shortcuts,
    templates: templates?.() ?? [],
  };
}
