import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutCodeMarks } from '../../catalog/arguments/parse-words.ts';
import type { Accompaniment, Attachment, RemoteFile } from '../../engine/record/request.ts';
import { runIdOf } from '../../engine/record/request.ts';
import { word } from '../../language/line.ts';
import type { Actor } from '../../operations/actor.ts';
import type { FrontDoor, Operations } from '../../operations/front-door.ts';
import { isCorrection, isNo, isYes } from '../../planner/stock-phrases.ts';
import { runCommand } from '../commands/dispatch.ts';
import { commandIn } from '../commands/usage.ts';
import { filesOf, hear } from '../conversations.ts';
import type { Edge } from '../edge.ts';
import { unlessPermanent } from '../faults.ts';
import { mentions } from '../markup.ts';
import { BEFORE_ACK_MS, patiently } from '../pacing.ts';
import { readMessage, type SlackMessage } from '../read-message.ts';
import { inMessages, plainMessage, type Rendered } from '../render/blocks.ts';
import { INERT } from '../surface.ts';
import { isQuestion } from './questions.ts';

/** The fields that `message` and `app_mention` events share. */
export interface MessageEvent extends SlackMessage {
  type: string;
  channel: string;
  ts: string;
  user?: string;
  subtype?: string;
  thread_ts?: string;
  channel_type?: string;
  edited?: unknown;
}

/** The subtypes in which a person speaks. Joins, topics, edits and deletions are not requests. */
const SPOKEN = [undefined, 'file_share', 'thread_broadcast', 'me_message'];

/** A message becomes a command, the answer to a question, a new run, or nothing. Slack may deliver it many times. */
export async function onMessage(edge: Edge, event: MessageEvent): Promise<void> {
  const { door, workspace } = edge;
  const { user, channel, ts, thread_ts: thread = ts } = event;
  if (!user || event.bot_id || event.edited || !SPOKEN.includes(event.subtype)) return;
  const { botUserId, botId } = await workspace.identity();
  if (user === botUserId || user === 'USLACKBOT') return;
  const self = [botUserId, botId];
  const isAddressed = event.type === 'app_mention' || event.channel_type === 'im' || mentions(event.text ?? '', self);
  const isInThread = thread !== ts;
  const actor: Actor = { via: 'message', user, channel, thread, ts, isPrivate: false };
  const operations = door.as(actor);
  const id = runIdOf(channel, ts);
  // In a channel with `answers: questions`, a question that is not for the bot opens a quiet run.
  const isOverheard = !isAddressed && !isInThread;
  if (isOverheard && !(door.config().channels[channel]?.answers === 'questions' && isQuestion(event.text ?? '')))
    return;

  const { text: typed, files: remote, ...accompaniment } = readMessage(event, self);
  const text = withoutCodeMarks(typed.replace(/^[,:，：]\s*/, ''));
  if (isOverheard) return operations.ask({ id, unasked: true }, text, accompaniment);
  if (event.type === 'message' && isAddressed) hear(channel, ts, remote);

  const { asking, corrects } =
    isInThread || event.channel_type === 'im'
      ? await repliedTo(operations, text)
      : { asking: undefined, corrects: false };
  if (!isAddressed && !asking && !corrects) return;
  const mayLackFiles = (event.type === 'app_mention' && !event.files) || undefined;
  return takeUp(edge, actor, {
    id,
    text,
    remote,
    accompaniment,
    mayLackFiles,
    asking: await answeredBy(operations, text, asking),
  });
}

/** A message that is for the bot. `asking` is the run that waits for it. */
interface Addressed {
  id: string;
  text: string;
  remote: RemoteFile[];
  accompaniment: Accompaniment;
  mayLackFiles?: true;
  asking?: string;
}

async function takeUp(edge: Edge, actor: Actor, message: Addressed): Promise<void> {
  const { door, workspace } = edge;
  const { id, text, remote, accompaniment, mayLackFiles, asking } = message;
  const operations = door.as(actor);
  // A run's worker looks for them itself, so that an ordinary request does not wait here.
  const allFiles = async (): Promise<Attachment[]> => {
    const all = mayLackFiles && (await filesOf(workspace, actor).catch(unlessPermanent));
    return (all?.length ? all : remote).map((file) => ({ file }));
  };
  const isEmpty = text === '' && accompaniment.quoted.length === 0 && (await allFiles()).length === 0;
  const line = commandIn(door.catalog(), isEmpty ? 'help' : text, actor.thread !== actor.ts);
  if (line) {
    return once(door, id, async () =>
      reply(edge, actor, await runCommand(edge, actor, { ...line, id, files: await allFiles() })),
    );
  }

  const owner = await operations.giveMessage(asking ?? id);
  if (owner === id)
    return withTwin(door, id, () =>
      operations.ask({ id, files: remote.map((file) => ({ file })), mayLackFiles }, text, accompaniment),
    );
  return once(door, id, async () => {
    const { quoted } = accompaniment;
    const { ok, message } = await operations.steer(owner, {
      do: 'reply',
      text,
      quoted,
      attachments: await allFiles(),
      source: actor.ts,
    });
    if (!ok) await reply(edge, actor, plainMessage(word(message, await operations.language(owner))));
  });
}

/** A bare yes or no beside a question to other people is meant for that question, and is no request. */
async function answeredBy(operations: Operations, text: string, asking?: string): Promise<string | undefined> {
  return asking ?? (isYes(text) || isNo(text) ? operations.askingOthers() : undefined);
}

/** The run that a reply answers, by its question or with a no to its approval, or whether it corrects such a run. */
async function repliedTo(operations: Operations, text: string): Promise<{ asking?: string; corrects: boolean }> {
  const asking = await operations.awaitingReply();
  if (asking || !(isNo(text) || isCorrection(text))) return { asking, corrects: false };
  const waiting = (await operations.openInThread()).findLast(({ awaitsOwnApproval }) => awaitsOwnApproval);
  return isNo(text) ? { asking: waiting?.id, corrects: false } : { corrects: waiting !== undefined };
}

async function reply({ workspace }: Edge, { channel, thread }: Actor, message: Rendered | undefined): Promise<void> {
  if (!message) return;
  for (const blocks of inMessages(message.blocks)) {
    const post = { ...INERT, channel, thread_ts: thread, text: message.text, blocks };
    await patiently(() => workspace.client.chat.postMessage(post), BEFORE_ACK_MS);
  }
}

const TWIN_MS = 2_000;
const opening = new WeakMap<FrontDoor, Map<string, Promise<void>>>();

/** Slack sends a mention as two events at once. The second shares the first one's writes, and its failure. */
function withTwin(door: FrontDoor, id: string, open: () => Promise<void>): Promise<void> {
  const runs = opening.get(door) ?? new Map<string, Promise<void>>();
  opening.set(door, runs);
  const twin = runs.get(id);
  if (twin) return twin.finally(() => runs.delete(id));
  const opened = open();
  runs.set(id, opened);
  opened.then(
    () => setTimeout(() => runs.delete(id), TWIN_MS).unref(),
    () => runs.delete(id),
  );
  return opened;
}

const DONE = 'done';
const CLAIM_MS = 10_000;
const REMEMBER_MS = 2 * 86_400_000;

/**
 * Does something once for a message that opens no run. A second delivery waits for the first, and is acknowledged
 * only if that succeeded. If the first died, its claim lapses, and Slack's next retry does the work.
 */
async function once(door: FrontDoor, id: string, work: () => Promise<void>): Promise<void> {
  const mine = randomUUID();
  const claim = (): Promise<string | undefined> =>
    door.state.update<string>(`handled#${id}`, 'claim', (holder) => holder ?? mine, {
      expiresAt: door.now() + CLAIM_MS,
    });
  for (let holder = await claim(); holder !== mine; holder = await claim()) {
    if (holder === DONE) return;
    await sleep(100);
  }
  try {
    await work();
  } catch (error) {
    await door.state.delete(`handled#${id}`, 'claim');
    throw error;
  }
  await door.state.put(`handled#${id}`, 'claim', DONE, { expiresAt: door.now() + REMEMBER_MS });
}
