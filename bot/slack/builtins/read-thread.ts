import { loadRun } from '../../engine/record/run-log.ts';
import { SkillError, z } from '../../skill-api/index.ts';
import { listed } from '../conversations.ts';
import { readableChannel } from './places.ts';
import { take, transcript, transcriptOf } from './reading.ts';
import { slackBuiltin } from './slack-builtin.ts';

export const PERMALINK =
  /\/archives\/(?<channel>[A-Z0-9]+)\/p(?<seconds>\d+)(?<fraction>\d{6})(?:.*thread_ts=(?<root>[\d.]+))?/;

type Place = { channel?: string; ts?: string };

export const readThread = slackBuiltin('slack.read_thread', ['workspace', 'core'], {
  version: '1.0.0',
  description:
    'Reads the messages of a Slack thread. Use for a discussion that you have not been shown, such as a linked one.',
  not_for: 'A whole channel: use read_channel.',
  keywords: ['thread', 'discussion', 'conversation', '讨论', '话题', '对话'],
  patterns: ['^read (?:this|the) thread'],
  examples: ['read this thread', '读一下这个讨论'],
  limits: '500 messages, from a channel that you are in. A private one is read only there or in a direct message.',
  effect: 'none',
  max_retries: 3,
  input: z.object({
    thread: z.string().optional().describe("A message's link or timestamp. Default: the current thread"),
    channel: z.string().optional().describe('With a timestamp: its channel. Default: this one'),
    limit: z.int().min(1).max(500).default(200).describe('The most messages to read'),
  }),
  output: transcript,

  async run({ thread, channel: given, limit }, { context, workspace, core }) {
    const place: Place = thread
      ? placeOf(thread)
      : { ts: (await loadRun(core.journal, context.run_id))?.request.thread };
    if (!place.ts) throw new SkillError(400, 'Ask inside the thread, or give a link to one of its messages.');
    const channel = await readableChannel(workspace, place.channel ?? given ?? context.channel, context);
    const read = (ts: string): ReturnType<typeof take> =>
      take(listed(workspace, 'conversations.replies', { channel, ts, include_all_metadata: true }), limit);
    const found = await read(place.ts);
    // For the timestamp of a reply, Slack gives that reply alone.
    const root = found.taken[0]?.thread_ts ?? place.ts;
    const { taken, isCut } = root === place.ts ? found : await read(root);
    return {
      message: `Read ${isCut ? 'only the first ' : ''}${taken.length} messages.`,
      data: await transcriptOf(workspace, taken, context),
    };
  },
});

function placeOf(thread: string): Place {
  if (/^\d+\.\d+$/.test(thread)) return { ts: thread };
  const link = PERMALINK.exec(thread)?.groups;
  if (!link) throw new SkillError(400, `"${thread}" is neither a link to a Slack message nor its timestamp.`);
  return { channel: link.channel, ts: link.root ?? `${link.seconds}.${link.fraction}` };
}
