import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { runIdOf } from '../../engine/record/request.ts';
import { word } from '../../language/line.ts';
import type { Actor } from '../../operations/actor.ts';
import type { FrontDoor } from '../../operations/front-door.ts';
import { runCommand } from '../commands/dispatch.ts';
import { commandIn } from '../commands/usage.ts';
import { remoteFileOf } from '../download.ts';
import type { Edge } from '../edge.ts';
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

/** The subtypes in which a person speaks. Joins, topics, edits and deletions are not requests. */
const SPOKEN = [undefined, 'file_share', 'thread_broadcast', 'me_message'];

/** A message becomes a command, the answer to a question, a new run, or nothing. Slack may deliver it many times. */
export async function onMessage(edge: Edge, event: MessageEvent): Promise<void> {
  const { door, workspace } = edge;
  const { user, channel, ts, thread_ts: thread = ts } = event;
  if (!user || event.bot_id || event.edited || !SPOKEN.includes(event.subtype)) return;
  const { botUserId } = await workspace.identity();
  const isAddressed =
    event.type === 'app_mention' || event.channel_type === 'im' || mentions(event.text ?? '', botUserId);
  const isInThread = thread !== ts;
  if (user === botUserId || user === 'USLACKBOT') return;
  const actor: Actor = { via: 'message', user, channel, thread, ts, isPrivate: false };
  const operations = door.as(actor);
  const id = runIdOf(channel, ts);
  if (!isAddressed && !isInThread) return overhear(door, actor, id, event.text);

  const text = fromSlack(event.text ?? '', botUserId).replace(/^[,:，：]\s*/, '');
  const files = (event.files ?? []).map((file) => ({ file: remoteFileOf(file) }));
  const asking = isInThread ? await operations.awaitingReply() : undefined;
  if (!isAddressed && !asking) return;
  const isEmpty = text === '' && files.length === 0;
  const line = commandIn(door.catalog(), isEmpty ? 'help' : text, isInThread);
  if (line)
    return once(door, id, async () => reply(edge, actor, await runCommand(edge, actor, { ...line, id, files })));

  const owner = await operations.giveMessage(asking ?? id);
  if (owner === id) return operations.ask({ id, files }, text);
  return once(door, id, async () => {
    const { ok, message } = await operations.steer(owner, { do: 'reply', text, attachments: files, source: ts });
    if (!ok) await reply(edge, actor, plainMessage(word(message, await operations.language(owner))));
  });
}

/** A new message that is not for the bot. In a channel with `answers: questions`, a question opens a quiet run. */
async function overhear(door: FrontDoor, actor: Actor, id: string, text = ''): Promise<void> {
  if (door.config().channels[actor.channel]?.answers === 'questions' && isQuestion(text))
    await door.as(actor).ask({ id, unasked: true }, fromSlack(text));
}

async function reply({ workspace }: Edge, { channel, thread }: Actor, message: Rendered | undefined): Promise<void> {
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
