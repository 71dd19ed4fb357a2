import type { FileRef } from '../../skill-api/protocol.ts';
import { CLI_CHANNEL } from '../people/directory.ts';
import type { Posted } from './events.ts';
import { shownFiles } from './outputs.ts';
import type { Request } from './request.ts';
import { type AskedPrompt, endingKey, type Run } from './run.ts';
import { hasSourcedAnswer } from './sources.ts';
import type { Thread } from './threads.ts';

/** Something that a run owes its thread. Each is journalled before and after it is sent, under its key. */
export type Notice = { key: string } & (
  | { kind: 'receipt' | 'final_receipt' | 'answer' }
  | { kind: 'prompt' | 'closed_prompt'; asked: AskedPrompt }
  | { kind: 'copy' | 'closed_copy'; asked: AskedPrompt; to: string }
  | { kind: 'file'; file: FileRef }
);

export const RECEIPT = 'receipt';
export const RECEIPT_QUEUE = 'post:receipt';

/** Uploads can fail while messages work, so a message waits only this many attempts for a file. */
const FILE_ATTEMPTS = 3;
/** Slack allows a workspace few edits, so a receipt is held back this long for a run that may be quick. */
const QUICK_MS = 3_000;

/** The notices that are neither delivered nor given up, in the order in which they go out. */
function owedNotices(run: Run): Notice[] {
  return audibleNotices(run).filter(({ key }) => {
    const delivery = run.deliveries.get(key);
    return !delivery?.posted && (delivery?.failure === undefined || delivery.retryAt !== undefined);
  });
}

/** Edits have a far lower rate limit than new messages, so no message waits for one. */
export function queueOf({ kind }: Notice): string {
  if (kind === 'final_receipt') return RECEIPT_QUEUE;
  return kind === 'closed_prompt' || kind === 'closed_copy' ? 'post:closed' : 'post';
}

/** The first of each queue. The receipt's last edit also waits for the receipt. */
export function nextNotices(run: Run): Notice[] {
  const owed = owedNotices(run);
  const firsts = new Map<string, Notice>();
  for (const notice of owed) if (!firsts.has(queueOf(notice))) firsts.set(queueOf(notice), notice);
  if (owed.some(({ kind }) => kind === 'receipt')) firsts.delete(RECEIPT_QUEUE);
  return [...firsts.values()];
}

/** The time from which a notice may go out. */
export function dueAtOf(run: Run, { key, kind }: Notice): number {
  const delivery = run.deliveries.get(key);
  if (delivery) return delivery.retryAt ?? 0;
  const mayBeQuick = kind === 'receipt' && isConversation(run) && !run.outcome && run.prompts.length === 0;
  return mayBeQuick ? (run.firstStepAt ?? 0) + QUICK_MS : 0;
}

/** A request that only read something, and ended before its receipt was due, is one message. */
export function answerHoldsReceipt(run: Run): boolean {
  return run.steps.size > 0 && !run.request.unasked && !hasReceipt(run);
}

/** The run has ended and owes nothing more. */
export function isSettled(run: Run): boolean {
  return run.outcome !== undefined && run.followers.length === 0 && owedNotices(run).length === 0;
}

/** Where the run's messages go: the thread that asked, or else the one that its receipt began. */
export function placeOf(run: Run): Thread {
  return placeAfter(run.request, run.deliveries.get(RECEIPT)?.posted);
}

export function placeAfter({ channel, thread }: Request, receipt: Posted | undefined): Thread {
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

/** Whether files can go back over MCP. A Lambda's reply holds 6 MB, and they go in base64. */
export function fitsAgent(files: FileRef[]): boolean {
  return files.reduce((bytes, { size }) => bytes + size, 0) <= 3 * 1024 * 1024;
}

/**
 * A run from the CLI has no thread. One from an agent is answered there, and speaks in Slack only once it needs a
 * person. One that nobody asked for posts an answer that has a source, and nothing else.
 */
function audibleNotices(run: Run): Notice[] {
  if (run.request.recordAbout) return [];
  if (run.request.channel === CLI_CHANNEL) return run.prompts.flatMap((asked) => copiesOf(run, asked));
  if (run.request.via === 'mcp') return run.prompts.length > 0 || !fitsAgent(shownFiles(run)) ? noticesOf(run) : [];
  if (!run.request.unasked) return noticesOf(run);
  return hasSourcedAnswer(run) ? noticesOf(run).filter(({ kind }) => kind === 'answer' || kind === 'file') : [];
}

function noticesOf(run: Run): Notice[] {
  const notices: Notice[] = hasReceipt(run) ? [{ key: RECEIPT, kind: 'receipt' }] : [];
  for (const asked of run.prompts) {
    const key = promptKey(asked);
    const delivery = run.deliveries.get(key);
    // A prompt that may have been posted is seen through, so that no live button is left behind.
    if (!asked.closed || delivery) notices.push({ key, kind: 'prompt', asked });
    if (asked.closed && delivery?.posted) notices.push({ key: `${key}:closed`, kind: 'closed_prompt', asked });
    notices.push(...copiesOf(run, asked));
  }
  if (!run.outcome) return notices;

  const ending = endingKey(run);
  const receipt = run.deliveries.get(RECEIPT);
  const isCurrent = receipt?.posted && receipt.afterEnding === ending;
  if (hasReceipt(run) && !isCurrent) notices.push({ key: `${RECEIPT}:${ending}`, kind: 'final_receipt' });
  const files = shownFiles(run).map((file): Notice => ({ key: `file:${file.id}`, kind: 'file', file }));
  const answer: Notice = { key: `answer:${run.endings}`, kind: 'answer' };
  const isStuck = ({ key }: Notice): boolean => isLate(run, key) && !run.deliveries.get(key)?.posted;
  return [...notices, ...(files.some(isStuck) ? [answer, ...files] : [...files, answer])];
}

/** Whether the receipt is a message of its own. Talk has nothing to account for, and a quick read nothing to undo. */
function hasReceipt(run: Run): boolean {
  const { admission, outcome, deliveries, prompts, steps } = run;
  if (!admission) return false;
  if (deliveries.has(RECEIPT) || !isConversation(run) || (outcome && outcome.status !== 'completed')) return true;
  const wasQuickRead = outcome && prompts.length === 0 && [...steps.values()].every(({ effect }) => effect === 'none');
  return steps.size > 0 && !wasQuickRead;
}

/** A request in words, in a thread, that has not become a project or been held up. */
function isConversation({ request, wanted, faults }: Run): boolean {
  return request.ask.kind === 'text' && request.thread !== undefined && !wanted && faults <= 1;
}

function copiesOf(run: Run, asked: AskedPrompt): Notice[] {
  return copiedTo(run, asked).flatMap((to): Notice[] => {
    const key = copyKey(asked, to);
    const delivery = run.deliveries.get(key);
    if (asked.closed && delivery?.posted) return [{ key: `${key}:closed`, kind: 'closed_copy', asked, to }];
    return !asked.closed || delivery ? [{ key, kind: 'copy', asked, to }] : [];
  });
}

/** Who gets a prompt in a direct message: those whom it is put to, unless it is posted in a channel that they are in. */
export function copiedTo(run: Run, asked: AskedPrompt): string[] {
  const { prompt } = asked;
  if (prompt.kind === 'trouble') return [];
  const { posted, failure, retryAt } = run.deliveries.get(promptKey(asked)) ?? {};
  const isAstray = posted ? posted.channel !== run.request.channel : failure !== undefined && retryAt === undefined;
  if (prompt.kind === 'question') return (isAstray ? prompt.notify : prompt.away) ?? [];
  // Older journals hold the names of groups here too.
  return prompt.direct || isAstray ? (prompt.notify ?? []).filter((name) => /^[UW][A-Z0-9]+$/.test(name)) : [];
}
