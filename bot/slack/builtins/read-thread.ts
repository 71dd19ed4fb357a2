import { loadRun } from '../../engine/record/run-log.ts';
import { SkillError, z } from '../../skill-api/index.ts';
import { fromSlack } from '../markup.ts';
import { slackBuiltin } from './slack-builtin.ts';
import { asSkillError } from './slack-faults.ts';

const PERMALINK =
  /\/archives\/(?<channel>[A-Z0-9]+)\/p(?<seconds>\d+)(?<fraction>\d{6})(?:.*thread_ts=(?<root>[\d.]+))?/;

export const readThread = slackBuiltin('slack.read_thread', ['workspace', 'core'], {
  version: '1.0.0',
  description:
    'Reads the messages of a Slack thread in this channel. Use before summarising or acting on a discussion.',
  not_for: 'Threads in other channels, or searching Slack.',
  keywords: ['thread', 'discussion', 'conversation', '讨论', '话题', '对话'],
  patterns: ['^read (?:this|the) thread'],
  examples: ['read this thread', '读一下这个讨论'],
  limits: '500 messages, from the channel where it is asked.',
  effect: 'none',
  max_retries: 3,
  input: z.object({
    thread: z.string().optional().describe("A message's link or timestamp. Default: the current thread"),
    limit: z.int().min(1).max(500).default(200).describe('The most messages to read'),
  }),
  output: z.object({
    text: z.string(),
    messages: z.array(z.object({ user: z.string(), text: z.string(), ts: z.string() })),
  }),

  async run({ thread, limit }, { context: { channel, run_id }, workspace, core }) {
    const ts = thread ? rootOf(thread, channel) : (await loadRun(core.journal, run_id))?.request.thread;
    if (!ts) throw new SkillError(400, 'Ask inside the thread, or give a link to one of its messages.');

    const { botId } = await workspace.identity();
    const messages: { user: string; text: string; ts: string }[] = [];
    let cursor: string | undefined;
    do {
      const page = await workspace.client.conversations
        .replies({ channel, ts, cursor, limit: 200 })
        .catch(asSkillError);
      for (const said of page.messages?.filter((it) => it.bot_id !== botId) ?? []) {
        messages.push({
          user: said.user ?? said.bot_id ?? '',
          text: fromSlack(said.text ?? ''),
          ts: said.ts ?? '',
        });
      }
      cursor = page.response_metadata?.next_cursor;
    } while (cursor && messages.length <= limit);

    const isCut = messages.splice(limit).length > 0;
    const text = messages.map((said) => `${said.user}: ${said.text}`).join('\n');
    return {
      message: `Read ${isCut ? 'only the first ' : ''}${messages.length} messages.`,
      data: { text, messages },
    };
  },
});

/** What is read is answered here, so it must come from here. */
function rootOf(thread: string, channel: string): string {
  if (/^\d+\.\d+$/.test(thread)) return thread;
  const link = PERMALINK.exec(thread)?.groups;
  if (!link) throw new SkillError(400, `"${thread}" is neither a link to a Slack message nor its timestamp.`);
  if (link.channel !== channel) throw new SkillError(403, 'That thread is in another channel. Ask there.');
  return link.root ?? `${link.seconds}.${link.fraction}`;
}
