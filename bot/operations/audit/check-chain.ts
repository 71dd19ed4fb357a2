import { z } from 'zod';
import { type Entry, ERASED, type Head, hashBody, hashHeader, REMOVED } from '../../store/journal/chain.ts';
import type { Tombstone } from '../../store/journal/purge.ts';

/** A place where the record is not what was written. A line that cannot be read has no run or event. */
export interface Break {
  run?: string;
  seq?: number;
  /** In an export's file, from 1. */
  line?: number;
  problem: string;
}

const entrySchema = z.strictObject({
  v: z.int(),
  run: z.string(),
  seq: z.int(),
  type: z.string(),
  at: z.string(),
  body_hash: z.string(),
  hash: z.string(),
  body: z.looseObject({}).nullable(),
});

export function isEntry(value: unknown): value is Entry {
  return entrySchema.safeParse(value).success;
}

/** Each event is checked against the one stored before it, so that one break does not condemn all that follows. */
export function checkChain(key: string, run: string, entries: Entry[]): Break[] {
  const isErased = entries.at(-1)?.type === ERASED;
  return entries.flatMap((entry, index) => {
    const { seq, body } = entry;
    const previous = entries[index - 1];
    const expected = previous ? previous.seq + 1 : 0;
    const broken = (problem: string, at = seq): Break[] => [{ run, seq: at, problem }];

    if (entry.run !== run) return broken(`It was inserted from run ${entry.run}.`);
    if (seq > expected) return broken(`It is missing or out of place: event ${seq} stands there.`, expected);
    if (seq < expected) return broken(`It is repeated or out of place: it follows event ${expected - 1}.`);
    if (entry.hash !== hashHeader(key, previous?.hash ?? '', entry)) return broken('It was edited or inserted.');
    if (body === null) return isErased && entry.type !== ERASED ? [] : broken('Its body is gone, with no erasure.');
    return entry.body_hash === hashBody(key, entry, body) ? [] : broken('Its body was edited.');
  });
}

/** An anchor may lag behind its chain, but is never ahead of it. */
export function checkAnchor(anchor: Head, entries: Entry[]): Break[] {
  const { run } = anchor;
  const [first] = entries;
  if (!first) return [missingRun(run)];
  const removed = first.type === REMOVED ? (first.body as Tombstone | null) : undefined;
  const length = removed?.length ?? (entries.at(-1)?.seq ?? 0) + 1;
  if (length < anchor.length) {
    return [{ run, seq: length, problem: `The run is cut off here. It had ${anchor.length} events.` }];
  }
  const seq = anchor.length - 1;
  const anchored = removed ? undefined : entries.find((entry) => entry.seq === seq);
  return anchored && anchored.hash !== anchor.hash ? [{ run, seq, problem: 'It is not what was anchored.' }] : [];
}

export function missingRun(run: string): Break {
  return { run, seq: 0, problem: 'The whole run is missing, though it has an anchor.' };
}
