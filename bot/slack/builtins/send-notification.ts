import { PermanentError } from '../../engine/report/surface.ts';
import { BusyError, messageOf } from '../../errors.ts';
import { file, SkillError, z } from '../../skill-api/index.ts';
import { patiently, WHOLE_WINDOW_MS } from '../pacing.ts';
import { INERT } from '../surface.ts';
import { type Staged, share, sharesOf, stage, storedFile, untilShared } from '../upload.ts';
import { unless } from '../workspace.ts';
import { exposureOf } from './exposure.ts';
import { channelId, destinationOf } from './places.ts';
import { sentMessage } from './sent-message.ts';
import { slackBuiltin } from './slack-builtin.ts';
import { asSkillError } from './slack-faults.ts';

export const sendNotification = slackBuiltin('slack.send_notification', ['workspace', 'files', 'core'], {
  version: '1.0.0',
  description:
    'Sends a Slack message, with any files, to a person, a channel or a thread. Use to tell, notify or remind someone else.',
  not_for: 'Answering the requester, who gets the answer anyway.',
  keywords: ['notify', 'tell', 'message', 'announce', 'remind', '通知', '告诉', '发消息', '发到', '发给'],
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
    thread: z
      .string()
      .regex(/^\d+\.\d+$/)
      .optional()
      .describe('To reply in a thread: the timestamp of its first message'),
    files: z.array(file('A file to attach')).max(10).optional(),
  }),
  output: z.object({ channel: channelId, ts: z.string(), file_ids: z.array(z.string()) }),

  async run({ to, text, thread, files = [] }, call) {
    const { workspace } = call;
    const sender = call.context.user.id;
    const channel = await destinationOf(workspace, to, sender);
    const staged: Staged[] = [];
    for (const it of files) {
      const refuse = (error: unknown): never => {
        if (error instanceof BusyError) throw error;
        throw new SkillError(
          error instanceof PermanentError ? 422 : 502,
          `${it.name} was not sent. ${messageOf(error)}`,
        );
      };
      staged.push(await stage(workspace, storedFile(call.files, it)).catch(refuse));
    }
    const message = await sentMessage(workspace, channel, text, call.context);
    call.signal.throwIfAborted();
    const { ts = '' } = await workspace.client.chat
      .postMessage({ ...INERT, channel, thread_ts: thread, ...message })
      .catch(asSkillError);

    const [first, ...rest] = staged;
    if (first) {
      const sharing = (): Promise<void> => share(workspace, { channel, thread: thread ?? ts }, [first, ...rest]);
      await patiently(sharing, WHOLE_WINDOW_MS).catch((cause: unknown) => {
        throw new Error(`The message was sent, and perhaps not its files. ${messageOf(cause)}`, { cause });
      });
      await untilShared(workspace, first.id);
    }
    return { message: `Sent the message to ${to}.`, data: { channel, ts, file_ids: staged.map(({ id }) => id) } };
  },

  async undo({ to }, { channel, ts, file_ids }, { workspace }) {
    const { chat, files } = workspace.client;
    const unlessGone = unless('file_not_found', 'file_deleted', 'message_not_found');
    for (const file of file_ids) {
      // A person may have shared it here again, in a message that is theirs. The bot's own came first.
      const [own] =
        (await sharesOf(workspace, file).catch(unlessGone).catch(asSkillError))?.[channel]?.toSorted() ?? [];
      if (own)
        await chat
          .delete({ channel, ts: own })
          .catch(unless('cant_delete_message'))
          .catch(unlessGone)
          .catch(asSkillError);
      await files.delete({ file }).catch(unlessGone).catch(asSkillError);
    }
    await chat.delete({ channel, ts }).catch(unlessGone).catch(asSkillError);
    return `Deleted the message to ${to}.`;
  },

  remarks: (call, run, services) => exposureOf(call, 'to', run, services),
});
