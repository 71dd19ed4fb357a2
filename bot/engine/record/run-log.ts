import { randomUUID } from 'node:crypto';
import { type Entry, emptyHead, type Head, headAfter } from '../../store/journal/chain.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { RunEvent } from './events.ts';
import { apply, fold, type Timed } from './fold.ts';
import type { Run } from './run.ts';
import { withLinesRestored, withLinesStored } from './stored-lines.ts';

/**
 * A run, and the means to add to it. Events are staged first: `run` shows them at once, so that the next decision
 * can build on them, and one write then stores them all. Nothing may act on a staged event before it is committed.
 */
export class RunLog {
  run: Run;
  readonly #journal: Journal;
  readonly #stored: Timed[];
  #staged: Timed[] = [];
  /** Names what is staged, so that a commit which is tried again knows its own first try. */
  #nonce?: string;
  #head: Head;

  private constructor(journal: Journal, entries: Entry[], head: Head) {
    this.#journal = journal;
    this.#stored = entries.map(toTimed);
    this.#head = head;
    this.run = fold(head.run, this.#stored);
  }

  /** Undefined if there is no such run, or if it has been erased. */
  static async open(journal: Journal, id: string): Promise<RunLog | undefined> {
    const entries = await journal.read(emptyHead(id));
    const last = entries.at(-1);
    const isWhole = entries[0]?.type === 'requested' && entries.every((entry) => entry.body);
    return last && isWhole ? new RunLog(journal, entries, headAfter(last)) : undefined;
  }

  /** The end of what is stored. */
  get head(): Head {
    return this.#head;
  }

  get staged(): RunEvent[] {
    return this.#staged.map(({ event }) => event);
  }

  stage(event: RunEvent, at: number): void {
    const timed = { event, at };
    this.#staged.push(timed);
    this.#nonce = randomUUID();
    apply(this.run, timed);
  }

  /** False if another writer came first. Then call `catchUp`. */
  async commit(): Promise<boolean> {
    if (this.#staged.length > 0 && !(await this.#store(this.#staged, this.#nonce))) return false;
    this.#staged = [];
    return true;
  }

  /** Stores events without staging them, so that losing to a busy worker costs no fresh fold. */
  async append(events: RunEvent[], at: number): Promise<boolean> {
    const timed = events.map((event) => ({ event, at }));
    if (!(await this.#store(timed))) return false;
    for (const each of timed) apply(this.run, each);
    return true;
  }

  async #store(timed: Timed[], nonce?: string): Promise<boolean> {
    const events = timed.map(({ event: { type, ...body }, at }) => ({ type, at, body: withLinesStored(body) }));
    const head = await this.#journal.append(this.#head, events, nonce);
    if (!head) return false;
    this.#head = head;
    this.#stored.push(...timed);
    return true;
  }

  /** Drops what is staged, and returns what others have appended. */
  async catchUp(): Promise<RunEvent[]> {
    const entries = await this.#journal.read(this.#head);
    const news = entries.map(toTimed);
    const last = entries.at(-1);
    if (last) this.#head = headAfter(last);
    for (const timed of news) this.#stored.push(timed);

    if (this.#staged.length > 0) this.run = fold(this.#head.run, this.#stored);
    else for (const timed of news) apply(this.run, timed);
    this.#staged = [];
    return news.map(({ event }) => event);
  }
}

export async function loadRun(journal: Journal, id: string): Promise<Run | undefined> {
  return (await RunLog.open(journal, id))?.run;
}

/** Those of these runs that exist. A read that fails is tried twice more by itself, so that it does not cost them all. */
export async function loadRuns(journal: Journal, ids: string[]): Promise<Run[]> {
  const runs = ids.map((id) => {
    const load = (): Promise<Run | undefined> => loadRun(journal, id);
    return load().catch(load).catch(load);
  });
  return (await Promise.all(runs)).flatMap((run) => run ?? []);
}

function toTimed({ type, at, body }: Entry): Timed {
  return { event: { type, ...withLinesRestored({ ...body }) } as RunEvent, at: Date.parse(at) };
}
