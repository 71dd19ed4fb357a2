import { isDeepStrictEqual } from 'node:util';
import { isSlackUser } from '../engine/people/directory.ts';
import type { Posted } from '../engine/record/events.ts';
import { copyKey, isLate, type Notice, placeOf, promptKey, RECEIPT } from '../engine/record/notices.ts';
import type { RemoteFile } from '../engine/record/request.ts';
import type { AskedPrompt, Run } from '../engine/record/run.ts';
import type { Thread } from '../engine/record/threads.ts';
import { addressedTo } from '../engine/report/approvers.ts';
import { namesOf } from '../engine/report/names.ts';
import type { Surface } from '../engine/report/surface.ts';
import { wordsOf } from '../errors.ts';
import { languageOfLocale } from '../language/choose.ts';
import { translator } from '../language/line.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import type { FileStore } from '../store/files/file-store.ts';
import { runFolder, sha256 } from '../store/files/run-files.ts';
import { download } from './download.ts';
import { asPermanent, unlessPermanent } from './faults.ts';
import { plain } from './markup.ts';
import { renderAnswer } from './render/answer.ts';
import { context, editable, type Rendered } from './render/blocks.ts';
import { renderCopy } from './render/copy.ts';
import { idsIn, withNames } from './render/names.ts';
import { withOneTable } from './render/one-table.ts';
import { renderPrompt } from './render/prompt.ts';
import { renderReceipt } from './render/receipt.ts';
import { isShared, type Outgoing, share, stage, storedFile, textFile, untilShared } from './upload.ts';
import { unless, type Workspace } from './workspace.ts';

const NO_ACCESS = [
  'channel_not_found',
  'not_in_channel',
  'is_archived',
  'cannot_reply_to_message',
  'restricted_action',
  'restricted_action_read_only_channel',
  'restricted_action_thread_only_channel',
  'restricted_action_non_threadable_channel',
  'restricted_action_thread_locked',
];
const BAD_BLOCKS = [
  'invalid_attachments',
  'invalid_blocks',
  'invalid_blocks_format',
  'msg_blocks_too_long',
  'msg_too_long',
];

/** Nothing that the bot posts unfurls a link or turns a bare name into a mention. */
export const INERT = { unfurl_links: false, unfurl_media: false, parse: 'none' } as const;

/** Carries a run's notices to Slack. */
export class SlackSurface implements Surface {
  readonly #workspace: Workspace;
  readonly #files: FileStore;
  /** The receipt as it was last sent. It is kept with a worker's own fold of the run, as another may edit it later. */
  readonly #shown = new WeakMap<Run, Rendered>();

  constructor(workspace: Workspace, files: FileStore) {
    this.#workspace = workspace;
    this.#files = files;
  }

  download(run: string, file: RemoteFile): Promise<FileRef> {
    return download(this.#workspace, this.#files, run, file);
  }

  async refresh(run: Run, lasts: boolean): Promise<boolean> {
    const { client } = this.#workspace;
    const receipt = renderReceipt(run);
    if (isDeepStrictEqual(this.#shown.get(run), receipt)) return true;
    if (lasts ? client.isLimited('chat.update') : !client.takeSpare('chat.update')) return false;
    await this.#update(run, RECEIPT, receipt);
    this.#shown.set(run, receipt);
    return true;
  }

  async deliver(run: Run, notice: Notice, maybeSent: boolean): Promise<Posted> {
    try {
      return await this.#deliver(run, notice, maybeSent);
    } catch (error) {
      throw asPermanent(error) ?? error;
    }
  }

  async #deliver(run: Run, notice: Notice, maybeSent: boolean): Promise<Posted> {
    const post = (message: Rendered): Promise<Posted> => this.#post(run, notice.key, message, maybeSent);
    switch (notice.kind) {
      case 'receipt': {
        const receipt = renderReceipt(run);
        const posted = await post(receipt);
        if (!maybeSent) this.#shown.set(run, receipt);
        return posted;
      }
      case 'final_receipt':
        return (await this.#update(run, RECEIPT, renderReceipt(run))) ?? post(renderReceipt(run));
      case 'prompt':
        return post(await this.#prompt(run, notice.asked));
      case 'closed_prompt':
        return (
          (await this.#update(run, promptKey(notice.asked), await this.#prompt(run, notice.asked))) ?? placeOf(run)
        );
      case 'copy': {
        const there = addressedTo(run, notice.to, await this.#workspace.conversationOf(notice.to));
        return this.#post(there, notice.key, await this.#copy(run, notice), maybeSent);
      }
      case 'closed_copy':
        return (
          (await this.#update(run, copyKey(notice.asked, notice.to), await this.#copy(run, notice))) ?? placeOf(run)
        );
      case 'answer':
        return post(await withOneTable(await this.#named(run, renderAnswer(run))));
      case 'file':
        return this.#upload(run, notice.key, storedFile(this.#files, notice.file), maybeSent);
    }
  }

  /** An approver outside the thread has not seen the request, and reads it in their own language. */
  async #copy(run: Run, { asked, to }: Extract<Notice, { to: string }>): Promise<Rendered> {
    return renderCopy(run, asked, languageOfLocale((await this.#workspace.person(to)).locale));
  }

  /** An approval shows its very arguments, with the names that were journalled beside them. */
  async #prompt(run: Run, asked: AskedPrompt): Promise<Rendered> {
    const message = renderPrompt(run, asked);
    return asked.prompt.kind === 'approval' ? message : this.#named(run, message);
  }

  async #named({ request }: Run, message: Rendered): Promise<Rendered> {
    return withNames(message, await namesOf(this.#workspace, idsIn(message), request.channel));
  }

  /** Where the bot cannot post, it tells the requester directly. */
  async #post(run: Run, key: string, message: Rendered, maybeSent: boolean): Promise<Posted> {
    const { user } = run.request;
    const { text, blocks } = await this.#attachOverflow(run, key, message, maybeSent);
    const postIn = async (place: Thread): Promise<Posted> => {
      const [earlier] = maybeSent ? await postedAs(this.#workspace, run, key, place) : [];
      if (earlier) return { channel: place.channel, ts: earlier };
      const metadata = { event_type: 'skillhand', event_payload: { run: run.id, key } };
      const common = { ...INERT, channel: place.channel, thread_ts: place.thread, text, metadata };
      const { chat } = this.#workspace.client;
      const sent =
        (await chat.postMessage({ ...common, blocks }).catch(unless(...BAD_BLOCKS))) ??
        (await chat.postMessage(common));
      // Slack may have taken the earlier attempt only after we looked for it.
      const twins = maybeSent ? await postedAs(this.#workspace, run, key, place) : [];
      for (const ts of twins.filter((it) => it !== sent.ts)) {
        await chat.delete({ channel: place.channel, ts }).catch(unlessPermanent);
      }
      return { channel: place.channel, ts: sent.ts };
    };

    if (!isSlackUser(user)) return postIn(placeOf(run));
    const posted = await postIn(placeOf(run)).catch(unless(...NO_ACCESS));
    return posted ?? postIn({ channel: await this.#workspace.conversationOf(user) });
  }

  /** A message whose attachment cannot be uploaded is still posted, and says so. */
  async #attachOverflow(run: Run, key: string, message: Rendered, maybeSent: boolean): Promise<Rendered> {
    const { overflow, blocks } = message;
    if (!overflow) return message;
    try {
      await this.#upload(run, key, textFile(overflow.name, overflow.content), maybeSent);
      return message;
    } catch (error) {
      const permanent = asPermanent(error);
      if (!permanent && !isLate(run, key)) throw error;
      const note = translator(run.language)('file.notAttached', {
        file: overflow.name,
        reason: wordsOf(permanent ?? error),
      });
      return { ...message, blocks: [...blocks, context(plain(note))] };
    }
  }

  /** Undefined if the message cannot be edited, as when somebody has deleted it. */
  async #update(run: Run, key: string, { text, blocks }: Rendered): Promise<Posted | undefined> {
    const posted = run.deliveries.get(key)?.posted;
    if (!posted?.ts) return undefined;
    if (key === RECEIPT) this.#shown.delete(run);
    const { chat } = this.#workspace.client;
    const update = { channel: posted.channel, ts: posted.ts, text: editable(text), parse: INERT.parse };
    const sent = await chat
      .update({ ...update, blocks })
      .catch(unless(...BAD_BLOCKS))
      // The text alone is better than buttons that no longer hold.
      .then((sent) => sent ?? chat.update({ ...update, blocks: [] }))
      .catch(unlessPermanent);
    return sent && posted;
  }

  /** An upload carries no metadata, so its id is noted before anybody can see it, for a later attempt to ask about. */
  async #upload(run: Run, key: string, file: Outgoing, maybeSent: boolean): Promise<Posted> {
    const place = placeOf(run);
    const note = `${runFolder(run.id)}uploads/${sha256(key)}`;
    // A rate limit may have stopped a message after its file had gone.
    const isAgain = maybeSent || run.deliveries.get(key)?.waits !== undefined;
    const earlier = isAgain && (await this.#files.get(note))?.toString();
    if (!earlier || !(await this.#keepIfShared(earlier))) {
      const staged = await stage(this.#workspace, file);
      await this.#files.put(note, Buffer.from(staged.id));
      await share(this.#workspace, place, [staged]);
      await untilShared(this.#workspace, staged.id);
    }
    return { channel: place.channel };
  }

  /** A file that is not known to be shared is deleted, since Slack may yet be about to share it. */
  async #keepIfShared(file: string): Promise<boolean> {
    if (await isShared(this.#workspace, file).catch(unlessPermanent)) return true;
    await this.#workspace.client.files.delete({ file }).catch(unlessPermanent);
    return false;
  }
}

/** The timestamps of the run's messages with this key in a place. Empty if the bot may not read it. */
async function postedAs({ client }: Workspace, run: Run, key: string, { channel, thread }: Thread): Promise<string[]> {
  const since = { channel, oldest: String(Math.floor(run.requestedAt / 1000) - 1), include_all_metadata: true };
  const pages = client.paginate(thread ? 'conversations.replies' : 'conversations.history', { ...since, ts: thread });
  const found: string[] = [];
  try {
    for await (const page of pages) {
      const { messages = [] } = page as { messages?: Said[] };
      found.push(...messages.filter((it) => isTagged(it.metadata, run.id, key)).map(({ ts }) => ts));
    }
  } catch (error) {
    unlessPermanent(error);
  }
  return found;
}

interface Said {
  ts: string;
  metadata?: { event_payload?: { run?: string; key?: string } };
}

function isTagged(metadata: Said['metadata'], run: string, key: string): boolean {
  return metadata?.event_payload?.run === run && metadata.event_payload.key === key;
}
