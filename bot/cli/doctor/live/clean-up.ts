import { messageOf } from '../../../errors.ts';
import type { Deliveries } from '../../../operations/operator.ts';
import type { Listed } from '../../../slack/conversations.ts';
import { patiently } from '../../../slack/pacing.ts';
import { unless } from '../../../slack/workspace.ts';
import type { Session } from '../../session.ts';
import { type CheckResult, failed, ok } from '../examination.ts';
import { lookUntil } from '../waiting.ts';
import { explain, RATE_LIMIT_MS } from './slack-faults.ts';
import type { Visit } from './visit.ts';

const SETTLE_MS = 20_000;
const SHARE = { forMs: 30_000, everyMs: 2_000 };
/** This machine's clock may be ahead of Slack's. */
const CLOCK_SKEW_MS = 300_000;
const GONE = ['message_not_found', 'thread_not_found', 'file_not_found', 'file_deleted'];

/** Ends the runs, so that they post no more, and deletes what is in the channel. One that fails stops no other. */
export async function cleanUp(session: Session, runs: string[], visit: Visit | undefined): Promise<CheckResult[]> {
  const left: CheckResult[] = [];
  let files = 0;
  for (const id of runs) {
    const fix = `End it with \`skillhand project cancel ${id}\`, and delete anything that it then posts.`;
    try {
      const deliveries = await endRun(session, id);
      files += deliveries?.files ?? 0;
      if (deliveries?.isSettled === false) left.push(failed(`The run ${id} is not over. ${fix}`));
    } catch (error) {
      left.push(failed(`The run ${id} could not be ended (${messageOf(error)}). ${fix}`));
    }
  }
  if (visit) left.push(...(await clearChannel(visit, files)));
  if (left.length > 0) return left;
  const deleted = visit?.thread || visit?.uploaded ? 'Deleted all that was posted.' : 'Nothing was posted.';
  return [ok(runs.length > 0 ? `${deleted} The audit keeps the runs: ${runs.join(', ')}.` : deleted)];
}

/** Undefined for a run that was never opened. */
async function endRun({ operations }: Session, id: string): Promise<Deliveries | undefined> {
  const [view] = await operations.views([id]);
  if (!view) return undefined;
  if (!view.ended_at) await operations.steer(id, { do: 'cancel' });
  const look = (): Promise<Deliveries> => operations.deliveries(id);
  return lookUntil(look, ({ isSettled }) => isSettled, { forMs: SETTLE_MS });
}

async function clearChannel(visit: Visit, filesOfRuns: number): Promise<CheckResult[]> {
  const { workspace, channel } = visit;
  const { chat, files } = workspace.client;
  const left: CheckResult[] = [];
  async function attempt<Result>(what: string, call: () => Promise<Result>): Promise<Result | undefined> {
    const once = (): Promise<Result | undefined> => patiently(call, RATE_LIMIT_MS).catch(unless(...GONE));
    try {
      // All of these are safe to repeat.
      return await once().catch(once);
    } catch (error) {
      left.push(failed(`${what} ${explain(error)}`));
      return undefined;
    }
  }

  if (visit.isPostInDoubt) {
    const doubt = `A message may have reached ${channel} though its post failed. If so, delete it by hand.`;
    visit.thread = await attempt(doubt, () => findFirstMessage(visit));
  }
  const { thread, file, uploaded } = visit;
  const unread = `The bot's replies to ${thread} in ${channel} could not be listed. Delete them by hand.`;
  const expected = filesOfRuns + Number(uploaded === 'shared');
  // Slack shows a file some time after its upload.
  const withFiles = (): Promise<Listed[]> =>
    lookUntil(
      () => visit.replies(),
      (it) => filesIn(it).length >= expected,
      SHARE,
    );
  const replies = (visit.isReadable && (await attempt(unread, withFiles))) || [];
  // A file's message outlasts the file, and says that it was deleted.
  const holders = (uploaded === 'shared' && !visit.isReadable && (await visit.messagesOfFile())) || [];
  if (filesIn(replies).length + holders.length < expected && left.length === 0)
    left.push(failed(`The message of a file could not be found. If one shows in ${channel}, delete it by hand.`));

  for (const id of new Set([...(file ? [file.remote] : []), ...filesIn(replies)]))
    await attempt(`The file ${id} is still in Slack. Delete it by hand.`, () => files.delete({ file: id }));
  for (const ts of [...replies.map((it) => it.ts), ...holders, ...(thread ? [thread] : [])])
    await attempt(`The message ${ts} is still in ${channel}. Delete it by hand.`, () => chat.delete({ channel, ts }));
  return left;
}

async function findFirstMessage({ workspace, channel, tag, startedAt }: Visit): Promise<string | undefined> {
  const range = { channel, oldest: String((startedAt - CLOCK_SKEW_MS) / 1000), include_all_metadata: true };
  const messages = await workspace.all<Listed>('conversations.history', 'messages', range);
  return messages.find(({ metadata }) => metadata?.event_payload?.doctor === tag)?.ts;
}

function filesIn(replies: Listed[]): string[] {
  return replies.flatMap(({ files = [] }) => files.flatMap(({ id }) => id ?? []));
}
