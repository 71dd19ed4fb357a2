import { isMarkedOpen } from '../../engine/record/run-index.ts';
import { ANCHOR_SHARDS, anchoredRuns, readAnchor } from '../../store/journal/anchors.ts';
import { type Entry, emptyHead, REMOVED } from '../../store/journal/chain.ts';
import { type Item, type Journal, UnreadableError } from '../../store/journal/journal.ts';
import { absentRuns, storedRuns } from '../../store/journal/scan.ts';
import type { StateStore } from '../../store/state/state-store.ts';
import { type Break, checkAnchor, checkChain, isEntry, missingRun } from './check-chain.ts';
import { isBeingRemoved } from './pending-removals.ts';

export interface Stores {
  journal: Journal;
  state: StateStore;
}

/** The events that could be read, and all that is wrong. */
export interface Inspection {
  entries: Entry[];
  breaks: Break[];
}

/** How far an inspection of the whole store has come: through the table, and then through the anchors. */
export type Position = { after?: string } | { shard: number };

const READINGS = 3;
const SHARDS_PER_PAGE = 16;

/** A reading is not atomic, so it may catch a run half way through a change. A break is what every reading shows. */
export async function inspectRun(stores: Stores, run: string, scanned?: Item[]): Promise<Inspection> {
  for (let reading = scanned ? 0 : 1; ; reading++) {
    const inspection = await read(stores, run, reading === 0 ? scanned : undefined);
    if (inspection.breaks.length === 0 || reading === READINGS) return inspection;
  }
}

/** One page of whole runs. `next` is absent after the last. */
export async function inspectPage(stores: Stores, position: Position): Promise<Inspection & { next?: Position }> {
  if ('shard' in position) {
    const shard = position.shard + SHARDS_PER_PAGE;
    const shards = Array.from({ length: SHARDS_PER_PAGE }, (_, index) => position.shard + index);
    const breaks = await Promise.all(shards.map((each) => missingRuns(stores.journal, each)));
    return { entries: [], breaks: breaks.flat(), next: shard < ANCHOR_SHARDS ? { shard } : undefined };
  }
  const runs = await storedRuns(stores.journal, position.after);
  const inspections = await Promise.all([...runs].map(([run, items]) => inspectRun(stores, run, items)));
  return {
    entries: inspections.flatMap(({ entries }) => entries),
    breaks: inspections.flatMap(({ breaks }) => breaks),
    next: runs.size > 0 ? { after: [...runs.keys()].at(-1) } : { shard: 0 },
  };
}

async function missingRuns(journal: Journal, shard: number): Promise<Break[]> {
  const runs: string[] = [];
  for await (const run of anchoredRuns(journal, shard)) runs.push(run);
  return (await absentRuns(journal, runs)).map(missingRun);
}

async function read({ journal, state }: Stores, run: string, scanned?: Item[]): Promise<Inspection> {
  // The anchor is read first, so that a run that grows meanwhile is only ever ahead of it. Scanned items are
  // older, and if that shows as a break, the next reading clears it.
  const anchor = await readAnchor(journal, run);
  const parts: Inspection[] = [];
  for await (const item of scanned ?? journal.items(emptyHead(run))) {
    const part = await readItem(journal, run, item);
    parts.push(part);
    if (part.entries[0]?.type === REMOVED && (await isBeingRemoved(state, run))) break;
  }
  const entries = parts.flatMap((part) => part.entries);
  const breaks = [...parts.flatMap((part) => part.breaks), ...checkChain(journal.options.key, run, entries)];

  const seq = entries.at(-1)?.seq ?? 0;
  if (anchor === 'invalid') breaks.push({ run, seq, problem: "The run's anchor was edited." });
  else if (anchor) breaks.push(...checkAnchor(anchor, entries));
  else if (entries.length > 0 && !(await isStillToBeAnchored(state, run))) {
    breaks.push({ run, seq, problem: "The run's anchor is gone, so more may have followed." });
  }
  return { entries, breaks };
}

/** A run is anchored before its open mark goes, unless a removal closes it first. That then anchors it. */
async function isStillToBeAnchored(state: StateStore, run: string): Promise<boolean> {
  return (await isMarkedOpen(state, run)) || isBeingRemoved(state, run);
}

async function readItem(journal: Journal, run: string, item: Item): Promise<Inspection> {
  const seq = Number(item.seq?.N);
  const broken = (problem: string, entries: Entry[] = []): Inspection => ({ entries, breaks: [{ run, seq, problem }] });
  try {
    const unpacked = await journal.unpack(item);
    const entries = unpacked.filter(isEntry);
    if (entries.length < unpacked.length) return broken('Its item holds something that is not an event.', entries);
    return entries[0]?.seq === seq ? { entries, breaks: [] } : broken('Its item starts with another event.', entries);
  } catch (error) {
    if (error instanceof UnreadableError) return broken(error.message);
    throw error;
  }
}
