import { messageOf } from '../../errors.ts';
import type { FileRef } from '../../skill-api/protocol.ts';
import type { Engine } from '../engine.ts';
import { CLI_CHANNEL } from '../people/directory.ts';
import type { Posted, RunEvent } from '../record/events.ts';
import type { RemoteFile, Request } from '../record/request.ts';
import type { AskedPrompt, Run } from '../record/run.ts';
import { expectReply, linkToThread, type Thread } from '../record/threads.ts';
import { tellOfUnheard } from './admins.ts';
import { answerOf } from './answer.ts';
import { copiedTo } from './approvers.ts';
import { hasSourcedAnswer } from './sources.ts';
import { noteWaiting } from './waiting.ts';

/** Something that a run owes its thread. Each is journalled before and after it is sent, under its key. */
export type Notice = { key: string } & (
  | { kind: 'receipt' | 'final_receipt' | 'answer' }
  | { kind: 'prompt' | 'closed_prompt'; asked: AskedPrompt }
  | { kind: 'copy' | 'closed_copy'; asked: AskedPrompt; to: string }
  | { kind: 'file'; file: FileRef }
);

/** A fault that trying again will not mend. Its message is shown to the requester. */
export class PermanentError extends Error {
  override readonly name = 'PermanentError';
}

/** Where runs meet people. Any error but a `PermanentError` is tried again, after its `retryAfter` seconds if any. */
export interface Surface {
  /** Copies an attachment into the run's files. */
  download(run: string, file: RemoteFile): Promise<FileRef>;
  /** With `maybeSent`, an earlier attempt may have landed, so look before sending again. */
  deliver(run: Run, notice: Notice, maybeSent: boolean): Promise<Posted>;
  /** Brings the receipt up to date. It is not journalled, as the final receipt makes up for any that is lost. */
  refresh(run: Run): Promise<void>;
}

export const RECEIPT = 'receipt';

/** With the longest back-off, this is about a day. */
const MAX_ATTEMPTS = 150;
const MAX_BACKOFF_MS = 600_000;
/** Uploads can fail while messages work, so a message waits only this many attempts for a file. */
const FILE_ATTEMPTS = 3;

/** The first notice that is neither delivered nor given up. They go out in order. */
export function nextNotice(run: Run): Notice | undefined {
  return audibleNotices(run).find(({ key }) => {
    const delivery = run.deliveries.get(key);
    return !delivery?.posted && (delivery?.failure === undefined || delivery.retryAt !== undefined);
  });
}

/** The run has ended and owes nothing more. */
export function isSettled(run: Run): boolean {
  return run.outcome !== undefined && !nextNotice(run);
}

/** Where the run's messages go: the thread that asked, or else the one that its receipt began. */
export function placeOf(run: Run): Thread {
  return placeAfter(run.request, run.deliveries.get(RECEIPT)?.posted);
}

function placeAfter({ channel, thread }: Request, receipt: Posted | undefined): Thread {
  return !receipt || (thread && receipt.channel === channel)
    ? { channel, thread }
    : { channel: receipt.channel, thread: receipt.ts };
}

/** The notice has been tried so often that nothing should wait for its file any longer. */
export function isLate(run: Run, key: string): boolean {
  return (run.deliveries.get(key)?.attempts ?? 0) >= FILE_ATTEMPTS;
}

export function promptKey({ id }: AskedPrompt): string {
  return `prompt:${id}`;
}

export function copyKey({ id }: AskedPrompt, to: string): string {
  return `copy:${id}:${to}`;
}

export async function deliver(engine: Engine, run: Run, notice: Notice): Promise<RunEvent> {
  const { key } = notice;
  const attempts = run.deliveries.get(key)?.attempts ?? 1;
  try {
    if (notice.kind === 'prompt' && notice.asked.prompt.kind === 'question') {
      await expectReply(engine.state, placeOf(run), run);
    }
    if (notice.kind === 'prompt' || notice.kind === 'copy') await noteWaiting(engine, run);
    const posted = await engine.surface.deliver(run, notice, attempts > 1);
    if (notice.kind === 'receipt' && posted.ts && !isKnownToThread(run.request)) {
      await linkToThread(engine.state, placeAfter(run.request, posted), posted.ts, run.id);
    }
    return { type: 'posted', key, ...posted };
  } catch (error) {
    engine.log.warn({ run: run.id, key, attempts, reason: messageOf(error) }, 'A message was not delivered');
    const askedMs = Number((error as { retryAfter?: number }).retryAfter ?? 0) * 1000;
    const waitMs = Math.max(askedMs, Math.min(250 * 2 ** attempts, MAX_BACKOFF_MS));
    const isFinal = error instanceof PermanentError || attempts >= MAX_ATTEMPTS;
    if (isFinal && (notice.kind === 'prompt' || notice.kind === 'answer')) {
      const warn = (err: unknown): void => engine.log.error({ run: run.id, err }, 'The admins were not told');
      await tellOfUnheard(engine, run, messageOf(error)).catch(warn);
    }
    return {
      type: 'post_failed',
      key,
      message: messageOf(error),
      retryAt: isFinal ? undefined : engine.now() + waitMs,
    };
  }
}

/** A request in words joins its thread's record as it arrives, and a thread's first message needs no row there. */
function isKnownToThread({ ask, thread, ts }: Request): boolean {
  return thread !== undefined && (ask.kind === 'text' || ts === thread);
}

/** A run from the CLI has no thread. One that nobody asked for posts an answer that has a source, and nothing else. */
function audibleNotices(run: Run): Notice[] {
  if (run.request.channel === CLI_CHANNEL) return run.prompts.flatMap((asked) => copiesOf(run, asked));
  if (!run.request.unasked) return noticesOf(run);
  return hasSourcedAnswer(run) ? noticesOf(run).filter(({ kind }) => kind === 'answer' || kind === 'file') : [];
}

function noticesOf(run: Run): Notice[] {
  const notices: Notice[] = run.admission ? [{ key: RECEIPT, kind: 'receipt' }] : [];
  for (const asked of run.prompts) {
    const key = promptKey(asked);
    const delivery = run.deliveries.get(key);
    // A prompt that may have been posted is seen through, so that no live button is left behind.
    if (!asked.closed || delivery) notices.push({ key, kind: 'prompt', asked });
    if (asked.closed && delivery?.posted) notices.push({ key: `${key}:closed`, kind: 'closed_prompt', asked });
    notices.push(...copiesOf(run, asked));
  }
  if (!run.outcome) return notices;

  const ending = `${run.endings}:${run.outcome.status}`;
  if (run.admission) notices.push({ key: `${RECEIPT}:${ending}`, kind: 'final_receipt' });
  const files = answerOf(run).files.map((file): Notice => ({ key: `file:${file.id}`, kind: 'file', file }));
  const answer: Notice = { key: `answer:${run.endings}`, kind: 'answer' };
  const isStuck = ({ key }: Notice): boolean => isLate(run, key) && !run.deliveries.get(key)?.posted;
  return [...notices, ...(files.some(isStuck) ? [answer, ...files] : [...files, answer])];
}

function copiesOf(run: Run, asked: AskedPrompt): Notice[] {
  return copiedTo(run, asked).flatMap((to): Notice[] => {
    const key = copyKey(asked, to);
    const delivery = run.deliveries.get(key);
    if (asked.closed && delivery?.posted) return [{ key: `${key}:closed`, kind: 'closed_copy', asked, to }];
    return !asked.closed || delivery ? [{ key, kind: 'copy', asked, to }] : [];
  });
}
