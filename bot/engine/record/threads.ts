/**
 * A thread's record, in the state table under `thread#CHANNEL#TS`:
 *
 *   message#TS    the run that a message opened or answered, or whose receipt it is
 *   file#TS#NAME  the run that was given a file of this name
 *   asking#USER   the run that last asked this person a question
 *
 * The run of a thread's first message has no row, as its id follows from the thread itself. The main box of a
 * direct message has a record too, `thread#CHANNEL#main`, whose rows soon expire.
 */
import { mentions } from '../../planner/keyword-files.ts';
import type { StateStore } from '../../store/state/state-store.ts';
import { runIdOf } from './request.ts';
import type { Run } from './run.ts';
import type { Key } from './run-index.ts';

export interface Thread {
  channel: string;
  thread?: string;
}

/** In place of a user: a question is open here that was put to named people. */
export const ANYONE = '*';

const MAX_EARLIER_RUNS = 10;
const MAIN_BOX_MS = 3_600_000;
/** A key holds 1,024 bytes. */
const MAX_NAME_CHARACTERS = 255;

type Range = Parameters<StateStore['query']>[1];

function threadKey({ channel, thread }: Thread): string {
  return `thread#${channel}#${thread}`;
}

/** Gives a message to a run, unless it has one already. Returns the run that has it. */
export async function linkToThread(state: StateStore, place: Thread, ts: string, run: string): Promise<string> {
  return (await state.update<string>(threadKey(place), `message#${ts}`, (linked) => linked ?? run)) ?? run;
}

/** In a direct message people go on typing in the main box, where each message starts a thread. */
export function isInMainBox({ channel, thread, ts }: Thread & { ts?: string }): boolean {
  return channel.startsWith('D') && ts !== undefined && thread === ts;
}

export async function linkToMainBox(state: StateStore, { id, request, requestedAt }: Run): Promise<void> {
  const key = threadKey({ channel: request.channel, thread: 'main' });
  await state.put(key, `message#${request.ts}`, id, { expiresAt: requestedAt + MAIN_BOX_MS });
}

/** The last hour's runs before a message in the main box, oldest first. */
export async function runsInMainBox(state: StateStore, { channel, ts }: Thread & { ts?: string }): Promise<string[]> {
  const runs: string[] = [];
  const range = { prefix: 'message#', after: `message#${ts}`, newestFirst: true, pageSize: MAX_EARLIER_RUNS };
  for await (const { value } of state.query<string>(threadKey({ channel, thread: 'main' }), range)) {
    if (runs.unshift(value) === MAX_EARLIER_RUNS) break;
  }
  return runs;
}

export async function expectReply(state: StateStore, place: Thread, run: string, users: string[]): Promise<void> {
  await Promise.all(users.map((user) => state.put(threadKey(place), `asking#${user}`, run)));
}

export function runThatAsked(state: StateStore, place: Thread, user: string): Promise<string | undefined> {
  return state.get<string>(threadKey(place), `asking#${user}`);
}

/** Lets a later request find these files, however long the thread has grown by then. */
export async function noteFiles(state: StateStore, { id, request }: Run, names: string[]): Promise<void> {
  const { thread, ts } = request;
  if (!thread || !ts || thread === ts) return;
  const keys = new Set(names.map((name) => `file#${ts}#${name.slice(0, MAX_NAME_CHARACTERS)}`));
  await Promise.all([...keys].map((key) => state.put(threadKey(request), key, id)));
}

/**
 * The runs in a thread that bear on a message, oldest first: the latest, those that brought the latest files or a file
 * that the text names, and the thread's first, which may not exist.
 */
export async function earlierRuns(state: StateStore, place: Thread, ts: string, text = ''): Promise<string[]> {
  if (!place.thread || place.thread === ts) return [];
  const runs = new Set<string>();
  const before = (prefix: string): Range => ({ prefix, after: `${prefix}${ts}`, newestFirst: true });
  for await (const { value } of state.query<string>(threadKey(place), {
    ...before('message#'),
    pageSize: MAX_EARLIER_RUNS,
  })) {
    if (runs.add(value).size === MAX_EARLIER_RUNS) break;
  }
  if (runs.size === MAX_EARLIER_RUNS) {
    const withFiles = new Set<string>();
    const seen = new Set<string>();
    for await (const { sk, value } of state.query<string>(threadKey(place), before('file#'))) {
      const name = sk.replace(/^file#[^#]*#/, '');
      if (withFiles.add(value).size <= MAX_EARLIER_RUNS || (!seen.has(name) && mentions(text, { name })))
        runs.add(value);
      seen.add(name);
    }
  }
  return [...runs.add(runIdOf(place.channel, place.thread))].reverse();
}

/** The keys of the rows in a thread's record that name a run. */
export async function threadRowsOf(state: StateStore, place: Thread, run: string): Promise<Key[]> {
  const pk = threadKey(place);
  const keys: Key[] = [];
  for await (const { sk, value } of state.query<string>(pk)) if (value === run) keys.push({ pk, sk });
  return keys;
}
