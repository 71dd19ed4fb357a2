import type { Message, MessageRef } from './model.ts';
import { type Json, wireMessage } from './wire.ts';
import type { Workspace } from './workspace.ts';

export interface Attaching {
  attachments?: Json[];
  /** A message that is forwarded with this one. */
  forward?: MessageRef;
  /** Cells that are pasted into it, row by row. */
  table?: string[][];
}

/** Slack puts forwards and pasted cells among a message's attachments, and says nothing of them in its `text`. */
export function attachmentsOf(workspace: Workspace, { attachments = [], forward, table }: Attaching): Json[] {
  const original = forward && workspace.find(forward);
  if (forward && !original) throw new Error('That message does not exist.');
  const rows = table?.map((row) => row.map((text) => ({ type: 'raw_text', text })));
  const pasted = rows ? [{ fallback: '[no preview available]', blocks: [{ type: 'table', rows }] }] : [];
  return [...attachments, ...(original ? [forwarded(workspace, original)] : []), ...pasted];
}

function forwarded(workspace: Workspace, original: Message): Json {
  const { channel, ts, user } = original;
  const { text, blocks, files, attachments } = wireMessage(original);
  return {
    is_share: true,
    is_msg_unfurl: true,
    author_id: user,
    author_name: workspace.user(user).realName,
    channel_id: channel,
    channel_name: workspace.channel(channel).name,
    from_url: `https://example.slack.com/archives/${channel}/p${ts.replace('.', '')}`,
    message_blocks: blocks && [{ channel, ts, message: { blocks } }],
    ts,
    text,
    files,
    attachments,
  };
}
