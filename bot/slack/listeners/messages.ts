import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Core } from '../../engine/core.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { type Request, runIdOf } from '../../engine/record/request.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { linkToThread, runThatAsked } from '../../engine/record/threads.ts';
import { openQuestion } from '../../engine/steer/answers.ts';
import { askInWords } from '../../engine/steer/named-request.ts';
import { steer } from '../../engine/steer/steer.ts';
import type { Edge } from '../commands/command.ts';
import { commandIn, runCommand } from '../commands/dispatch.ts';
import { remoteFileOf } from '../download.ts';
import { fromSlack, mentions } from '../markup.ts';
import { plainMessage, type Rendered } from '../render/blocks.ts';
import { INERT } from '../surface.ts';
import { isQuestion } from './questions.ts';

/** The fields that `message` and `app_mention` events share. */
export interface MessageEvent {
  type: string;
  channel: string;
  ts: string;
  user?: string;
  text?: string;
  subtype?: string;
  thread_ts?: string;
  channel_type?: string;
  bot_id?: string;
  edited?: unknown;
  files?: Parameters<typeof remoteFileOf>[0][];
}

type Said = Omit<Request, 'ask'> & { thread: string; ts: string };

/** The subtypes in which a person speaks. Joins, topics, edits and deletions are not requests. */
const SPOKEN = [undefined, 'file_share', 'thread_broadcast', 'me_message'];

/** A message becomes a command, the answer to a question, a new run, or nothing. Slack may deliver it many times. */
export async function onMessage(edge: Edge, event: MessageEvent): Promise<void> {
  const { core, workspace } = edge;
  const { user, channel, ts, thread_ts: thread = ts } = event;
  if (!user || event.bot_id || event.edited || !SPOKEN.includes(event.subtype)) return;
  const { botUserId } = await workspace.identity();
  const isAddressed =
    event.type === 'app_mention' || event.channel_type === 'im' || mentions(event.text ?? '', botUserId);
  const isInThread = thread !== ts;
  if (user === botUserId || user === 'USLACKBOT') return;
  if (!isAddressed && !isInThread) return overhear(core, { ...event, user });

  const text = fromSlack(event.text ?? '', botUserId).replace(/^[,:，：]\s*/, '');
  const attachments = (event.files ?? []).map((file) => ({ file: remoteFileOf(file) }));
  const said: Said = { via: 'message', user, channel, thread, ts, attachments };
  const runId = runIdOf(channel, ts);

  const asking = isInThread ? await runAwaitingReply(core, said) : undefined;
  if (!isAddressed && !asking) return;
  const isEmpty = text === '' && attachments.length === 0;
  const line = commandIn(core.catalog(), isEmpty ? 'help' : text, isInThread);
  if (line)
    return once(core, runId, async () =>
      reply(edge, said, await runCommand(edge, { ...said, runId, isPrivate: false }, line)),
    );

  // The thread's record settles for good where this message goes, whatever has changed by the time it comes again.
  const owner = isInThread ? await linkToThread(core.state, said, ts, asking ?? runId) : runId;
  if (owner === runId) return openRun(core, runId, { ...said, ask: askInWords(core.catalog(), text) });
  return once(core, runId, async () => {
    const { ok, message } = await steer(core, owner, user, { do: 'reply', text, attachments, source: ts });
    if (!ok) await reply(edge, said, plainMessage(message));
  });
}

/** A new message that is not for the bot. In a channel with `answers: questions`, a question opens a quiet run. */
async function overhear(core: Core, { user, channel, ts, text = '' }: MessageEvent & { user: string }): Promise<void> {
  if (core.config().channels[channel]?.answers !== 'questions' || !isQuestion(text)) return;
  const ask = askInWords(core.catalog(), fromSlack(text));
  const request: Request = { via: 'message', unasked: true, user, channel, thread: ts, ts, ask, attachments: [] };
  await openRun(core, runIdOf(channel, ts), request);
}

/** The run that has an open question for this person in this thread. */
async function runAwaitingReply(core: Core, said: Said): Promise<string | undefined> {
  const id = await runThatAsked(core.state, said, said.user);
  const run = id === undefined ? undefined : await loadRun(core.journal, id);
  const question = run && openQuestion(run);
  const isLater = Number(said.ts) > Number(run?.request.ts ?? 0);
  return question && isLater ? id : undefined;
}

async function reply({ workspace }: Edge, { channel, thread }: Said, message: Rendered | undefined): Promise<void> {
  if (!message) return;
  await workspace.client.chat.postMessage({
    ...INERT,
    channel,
    thread_ts: thread,
    text: message.text,
    blocks: message.blocks,
  });
}

const DONE = 'done';
const CLAIM_MS = 10_000;
const REMEMBER_MS = 2 * 86_400_000;

/**
 * Does something once for a message that opens no run. A second delivery waits for the first, and is acknowledged
 * only if that succeeded. If the first died, its claim lapses, and Slack's next retry does the work.
 */
async function once(core: Core, id: string, work: () => Promise<void>): Promise<void> {
  const mine = randomUUID();
  const claim = (): Promise<string | undefined> =>
    core.state.update<string>(`handled#${id}`, 'claim', (holder) => holder ?? mine, {
      expiresAt: core.now() + CLAIM_MS,
    });
  for (let holder = await claim(); holder !== mine; holder = await claim()) {
    if (holder === DONE) return;
    await sleep(100);
  }
  try {
    await work();
  } catch (error) {
    await core.state.delete(`handled#${id}`, 'claim');
    throw error;
  }
  await core.state.put(`handled#${id}`, 'claim', DONE, { expiresAt: core.now() + REMEMBER_MS });
}
