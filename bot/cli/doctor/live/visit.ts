import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { RemoteFile } from '../../../engine/record/request.ts';
import { BusyError } from '../../../errors.ts';
import { type Listed, listed, SENT } from '../../../slack/conversations.ts';
import { download } from '../../../slack/download.ts';
import { asPermanent } from '../../../slack/faults.ts';
import { plainMessage } from '../../../slack/render/blocks.ts';
import { INERT } from '../../../slack/surface.ts';
import { share, sharesOf, stage, textFile, untilShared } from '../../../slack/upload.ts';
import type { Workspace } from '../../../slack/workspace.ts';
import type { FileStore } from '../../../store/files/file-store.ts';
import { sha256 } from '../../../store/files/run-files.ts';
import { type CheckResult, failed, ok } from '../examination.ts';

/** Its letters beyond ASCII show a transfer that takes bytes for characters. */
export const SAMPLE = { name: 'skillhand-doctor.csv', text: 'city,orders\nZürich,40\nKraków,2\n' };

const GREETING = 'An operator is checking this bot with skillhand doctor.';
const UPDATED = `${GREETING} This thread will be deleted in a moment.`;

/** The checks of Slack in one channel, and what they have put there. Each throws what Slack answers. */
export class Visit {
  readonly workspace: Workspace;
  readonly channel: string;
  /** In the first message's metadata, by which it can be found if Slack's reply is lost. */
  readonly tag = randomUUID();
  readonly startedAt = Date.now();
  /** Slack neither took nor refused the first message. */
  isPostInDoubt = false;
  isReadable = false;
  uploaded?: 'shared' | 'private';
  thread?: string;
  file?: RemoteFile;
  #text = GREETING;

  constructor(workspace: Workspace, channel: string) {
    this.workspace = workspace;
    this.channel = channel;
  }

  async post(): Promise<CheckResult> {
    const metadata = { event_type: SENT, event_payload: { doctor: this.tag } };
    const message = { ...INERT, ...plainMessage(GREETING), channel: this.channel, metadata };
    try {
      this.thread = (await this.workspace.client.chat.postMessage(message)).ts;
    } catch (error) {
      this.isPostInDoubt = !asPermanent(error) && !(error instanceof BusyError);
      throw error;
    }
    return ok('Posted a message.');
  }

  async update(): Promise<CheckResult> {
    const at = { channel: this.channel, ts: this.thread ?? '' };
    await this.workspace.client.chat.update({ ...at, ...plainMessage(UPDATED), parse: INERT.parse });
    this.#text = UPDATED;
    return ok('Changed that message, as the bot does with a receipt.');
  }

  /** The bot knows its own messages by their metadata, and this lists none whose metadata is lost. */
  async readThread(): Promise<CheckResult> {
    const range = { channel: this.channel, ts: this.thread, include_all_metadata: true };
    for await (const { text, metadata } of listed(this.workspace, 'conversations.replies', range)) {
      this.isReadable = true;
      if (text === this.#text && metadata?.event_payload?.doctor === this.tag)
        return ok('Read the message back from its thread, with its metadata.');
    }
    return failed(
      'The thread does not hold the message as it was sent. See whether another app, such as one for data loss prevention, changes or removes messages.',
    );
  }

  async upload(): Promise<CheckResult> {
    // After a rate limit this is called again, and must not leave a second file.
    this.file ??= { remote: (await stage(this.workspace, textFile(SAMPLE.name, SAMPLE.text))).id, name: SAMPLE.name };
    const staged = { id: this.file.remote, title: SAMPLE.name };
    const { channel, thread } = this;
    // A bot that cannot post may not be able to delete the file's message either.
    if (thread) await share(this.workspace, { channel, thread }, [staged]);
    else await this.workspace.client.files.completeUploadExternal({ files: [staged] });
    this.uploaded = thread ? 'shared' : 'private';
    if (!thread) return ok(`Uploaded ${SAMPLE.name}, and did not share it, as there is no thread.`);
    // Where the bot may not ask about files, the next check says so.
    if ((await untilShared(this.workspace, staged.id)) || !(await this.messagesOfFile()))
      return ok(`Uploaded ${SAMPLE.name}.`);
    return failed(
      'Slack took the file, and has not shown it. Try again, and ask an owner whether uploads are held for scanning.',
    );
  }

  /** The timestamps of the messages that hold the file. Undefined if Slack will not say. */
  async messagesOfFile(): Promise<string[] | undefined> {
    const shares = await sharesOf(this.workspace, this.file?.remote ?? '').catch(() => undefined);
    return shares && (shares[this.channel] ?? []);
  }

  /** What the bot has posted under the first message. */
  async replies(): Promise<Listed[]> {
    const { botId, botUserId } = await this.workspace.identity();
    const all = await this.workspace.all<Listed>('conversations.replies', 'messages', {
      channel: this.channel,
      ts: this.thread,
    });
    return all.filter(({ ts, bot_id, user }) => ts !== this.thread && (bot_id === botId || user === botUserId));
  }

  async download(): Promise<CheckResult> {
    const nowhere: Pick<FileStore, 'put'> = { put: async (_, content) => void (await buffer(Readable.from(content))) };
    const copy = await download(this.workspace, nowhere, 'doctor', this.file as RemoteFile);
    if (copy.sha256 === sha256(SAMPLE.text)) return ok('Downloaded it again, and it is the same.');
    return failed('The file came back changed. Check for a proxy that answers for files.slack.com, or rewrites files.');
  }
}
