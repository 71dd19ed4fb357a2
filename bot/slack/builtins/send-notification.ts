import { isSlackUser } from '../../engine/people/directory.ts';
import { PermanentError } from '../../engine/report/surface.ts';
import { messageOf } from '../../errors.ts';
import { file, SkillError, z } from '../../skill-api/index.ts';
import { who } from '../markup.ts';
import { context, messageOfPieces } from '../render/blocks.ts';
import { INERT } from '../surface.ts';
import { type Staged, share, stage, storedFile } from '../upload.ts';
import { unless, type Workspace } from '../workspace.ts';
import { slackBuiltin } from './slack-builtin.ts';
import { asSkillError } from './slack-faults.ts';

export const sendNotification = slackBuiltin('slack.send_notification', ['workspace', 'files'], {
  version: '1.0.0',
  description: 'Sends a Slack message to a person or a channel. Use to tell, notify or remind someone else.',
  not_for: 'Answering the requester, who gets the answer anyway.',
  keywords: ['notify', 'tell', 'message', 'announce', 'remind', '通知', '告诉', '发消息'],
  patterns: ['^(?:notify|tell|message) (?<to>[UWCG][A-Z0-9]{4,}|[#@][\\w.-]+)[:,]? (?:that )?(?<text>.+)'],
  examples: ['tell #ops that the deploy is done', '通知 #ops 发布已经完成'],
  limits: '3,000 characters and 10 files. The requester must be in the channel.',
  effect: 'reversible',
  destinations: ['to'],
  aliases: { to: ['channel', 'user', 'recipient'], text: ['message'] },
  max_retries: 3,
  timeout_ms: 300_000,
  input: z.object({
    to: z.string().min(1).describe('A user id, an email address, a channel id or a #channel'),
    text: z.string().min(1).max(3_000).describe('The message, as plain text').meta({ 'x-slack': 'text' }),
    files: z.array(file('A file to attach')).max(10).optional(),
  }),
  output: z.object({
    channel: z.string().meta({ 'x-slack': 'channel' }),
    ts: z.string(),
    file_ids: z.array(z.string()),
  }),

  async run({ to, text, files = [] }, call) {
    const { workspace } = call;
    const sender = call.context.user.id;
    const channel = await destinationOf(workspace, to, sender).catch(asSkillError);
    const staged: Staged[] = [];
    for (const it of files) {
      const refuse = (error: unknown): never => {
        throw new SkillError(
          error instanceof PermanentError ? 422 : 502,
          `${it.name} was not sent. ${messageOf(error)}`,
        );
      };
      staged.push(await stage(workspace, storedFile(call.files, it)).catch(refuse));
    }
    call.signal.throwIfAborted();
    const message = messageOfPieces(text, call.context.pieces?.text);
    const blocks = [...message.blocks, context(`Sent for ${who(sender)}`)];
    const { ts = '' } = await workspace.client.chat
      .postMessage({ ...INERT, channel, text: message.text, blocks })
      .catch(asSkillError);

    const [first, ...rest] = staged;
    if (first) await share(workspace, { channel, thread: ts }, [first, ...rest]);
    return { message: `Sent the message to ${to}.`, data: { channel, ts, file_ids: staged.map(({ id }) => id) } };
  },

  async undo({ to }, { channel, ts, file_ids }, { workspace: { client } }) {
    for (const id of file_ids)
      await client.files.delete({ file: id }).catch(unless('file_not_found', 'file_deleted')).catch(asSkillError);
    await client.chat.delete({ channel, ts }).catch(unless('message_not_found')).catch(asSkillError);
    return `Deleted the message to ${to}.`;
  },
});

/** The bot is no way into a channel that the sender is not in. */
async function destinationOf(workspace: Workspace, to: string, sender: string): Promise<string> {
  const { client } = workspace;
  const name = to.trim().replace(/^[@#]/, '');
  const user = name.includes('@')
    ? (await client.users.lookupByEmail({ email: name })).user?.id
    : /^[UW][A-Z0-9]+$/.exec(name)?.[0];
  if (user) return workspace.conversationOf(user);

  const isNamed = (page: object): string | undefined =>
    (page as { channels?: { id: string; name: string }[] }).channels?.find((it) => it.name === name.toLowerCase())?.id;
  const hasSender = (page: object): boolean | undefined => (page as { members?: string[] }).members?.includes(sender);
  const joined = { types: 'public_channel,private_channel', exclude_archived: true };
  const channel = /^[CGD][A-Z0-9]+$/.test(name)
    ? name
    : await findIn(client.paginate('users.conversations', joined), isNamed);
  if (
    channel &&
    (!isSlackUser(sender) || (await findIn(client.paginate('conversations.members', { channel }), hasSender)))
  ) {
    return channel;
  }
  throw new SkillError(404, `"${to}" is not a person's id or address, nor a channel that both you and the bot are in.`);
}

async function findIn<Found>(
  pages: AsyncIterable<object>,
  find: (page: object) => Found | undefined,
): Promise<Found | undefined> {
  for await (const page of pages) {
    const found = find(page);
    if (found) return found;
  }
  return undefined;
}
