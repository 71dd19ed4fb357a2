import type { FileRef } from '../../skill-api/protocol.ts';
import { CLI_CHANNEL } from '../people/directory.ts';
import type { Posted } from './events.ts';
import { shownFiles } from './outputs.ts';
import type { Request } from './request.ts';
import type { AskedPrompt, Run } from './run.ts';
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

/** Uploads can fail while messages work, so a message waits only this many attempts for a file. */
const FILE_ATTEMPTS = 3;

/** The notices that are neither delivered nor given up, in the order in which they go out. */
function owedNotices(run: Run): Notice[] {
  return audibleNotices(run).filter(({ key }) => {
    const delivery = run.deliveries.get(key);
    return !delivery?.posted && (delivery?.failure === undefined || delivery.retryAt !== undefined);
  });
}

/** Each waits for the one before it, except that nothing waits for the last edit of the receipt. */
export function nextNotices(run: Run): Notice[] {
  const owed = owedNotices(run);
  return owed.slice(0, owed[0]?.kind === 'final_receipt' ? 2 : 1);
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

  const ending = `${run.endings}:${run.outcome.status}`;
  if (hasReceipt(run)) notices.push({ key: `${RECEIPT}:${ending}`, kind: 'final_receipt' });
  const files = shownFiles(run).map((file): Notice => ({ key: `file:${file.id}`, kind: 'file', file }));
  const answer: Notice = { key: `answer:${run.endings}`, kind: 'answer' };
  const isStuck = ({ key }: Notice): boolean => isLate(run, key) && !run.deliveries.get(key)?.posted;
  return [...notices, ...(files.some(isStuck) ? [answer, ...files] : [...files, answer])];
}

/** A request in words that only gets words back has nothing to account for. */
function hasReceipt({ admission, request, steps, wanted, faults, outcome, deliveries }: Run): boolean {
  const isTalk = request.ask.kind === 'text' && request.thread !== undefined && steps.size === 0 && !wanted;
  const isAmiss = faults > 1 || (outcome !== undefined && outcome.status !== 'completed');
  return admission !== undefined && (!isTalk || isAmiss || deliveries.has(RECEIPT));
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
