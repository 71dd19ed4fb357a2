import { z } from '../../skill-api/index.ts';
import { listed } from '../conversations.ts';
import { channelId, readableChannel } from './places.ts';
import { take, transcript, transcriptOf } from './reading.ts';
import { slackBuiltin } from './slack-builtin.ts';

export const readChannel = slackBuiltin('slack.read_channel', ['workspace'], {
  version: '1.0.0',
  description:
    'Reads the latest messages of a Slack channel that you are in. Use to catch up on it, or to see what was just posted.',
  not_for: 'The replies in a thread: use read_thread.',
  keywords: ['channel history', 'catch up', 'what did I miss', '频道消息', '群消息', '群里'],
  patterns: ['^read (?:the channel )?(?<channel>[CG][A-Z0-9]*\\d[A-Z0-9]*|#[\\w-]+)$', '^read (?:this|the) channel$'],
  examples: ['what did I miss in #ops since yesterday', '看看 #ops 群里今天聊了什么'],
  limits: '500 messages. A private channel is read only there or in a direct message.',
  effect: 'none',
  max_retries: 3,
  input: z.object({
    channel: z.string().min(1).optional().describe('A channel id or a #channel. Default: this one'),
    since: z.iso.datetime({ offset: true }).optional().describe('Only messages after this time'),
    limit: z.int().min(1).max(500).default(100).describe('The most messages to read'),
  }),
  output: transcript.extend({ channel: channelId }),

  async run({ channel: given, since, limit }, { workspace, context }) {
    const channel = await readableChannel(workspace, given ?? context.channel, context);
    // Without `latest`, Slack would begin at `oldest`.
    const span = since && {
      oldest: String(Date.parse(since) / 1000),
      latest: String(Math.ceil(Date.now() / 1000) + 60),
    };
    const range = { channel, ...span, include_all_metadata: true };
    const { taken, isCut } = await take(listed(workspace, 'conversations.history', range), limit);
    return {
      message: `Read ${isCut ? 'only the latest ' : ''}${taken.length} messages.`,
      data: { channel, ...(await transcriptOf(workspace, taken.reverse(), context)) },
    };
  },
});
