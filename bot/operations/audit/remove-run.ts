import { isSettled, placeOf } from '../../engine/record/notices.ts';
import type { Run } from '../../engine/record/run.ts';
import {
  indexRows,
  isMarkedOpen,
  pointerKeys,
  type RunSummary,
  summaryKey,
  summaryOf,
} from '../../engine/record/run-index.ts';
import type { RunLog } from '../../engine/record/run-log.ts';
import { threadRowsOf } from '../../engine/record/threads.ts';
import { waitingKeys } from '../../engine/report/waiting.ts';
import { writeAnchor } from '../../store/journal/anchors.ts';
import { ERASED, emptyHead, type Head, headAfter, REMOVED } from '../../store/journal/chain.ts';
import { deleteAfterTombstone, emptyFolder, eraseBodies, writeTombstone } from '../../store/journal/purge.ts';
import type { Break } from './check-chain.ts';
import type { Stores } from './inspect.ts';
import type { Removal } from './keeper.ts';
import { freeKept, keptBy, type LastingStorage } from './lasting-storage.ts';
import { forgetRemoval, noteRemoval, type PendingRemoval } from './pending-removals.ts';

type Parts = Stores & { storage: LastingStorage; now(): number };

/** The run has ended, and nothing is at work on it. It may still owe Slack a message that cannot be delivered. */
export async function isIdle({ state, now }: Parts, run: Run): Promise<boolean> {
  if (!run.outcome || (run.lease && run.lease.until > now())) return false;
  return !isSettled(run) || !(await isMarkedOpen(state, run.id));
}

/**
 * Closes a run's chain with an `erased` event, and then erases or removes it. Returns how many files went, or undefined
 * if someone added to the run first. The event keeps any `breaks`, since the erasure would otherwise hide them.
 */
export async function removeRun(
  parts: Parts,
  { run: by, kind }: Removal,
  { run, head }: RunLog,
  breaks: Break[] = [],
): Promise<number | undefined> {
  const { journal, state } = parts;
  const summary = summaryOf(run);
  const places = [run.request, placeOf(run)].filter(({ thread }) => thread);
  const threadRows = await Promise.all(places.map((place) => threadRowsOf(state, place, run.id)));
  const keys = [...pointerKeys(summary), ...waitingKeys(run), ...threadRows.flat()];
  const pending = { by, kind, remains: remainsOf(summary), keys, kept: keptBy(run) };
  await noteRemoval(state, pending);

  const body = breaks.length > 0 ? { by, breaks } : { by };
  if (!head.isClosed) await journal.append(head, [{ type: ERASED, at: parts.now(), body }]);
  return finishRemoval(parts, pending);
}

/** Retention of a run that was erased before, and so can no longer be folded. */
export async function removeErased(parts: Parts, by: string, remains: RunSummary): Promise<number | undefined> {
  const pending: PendingRemoval = { by, kind: 'retention', remains, keys: [] };
  await noteRemoval(parts.state, pending);
  return finishRemoval(parts, pending);
}

/** Every step may be repeated, and the run verifies between any two of them. A chain that is not closed is left alone. */
export async function finishRemoval(parts: Parts, pending: PendingRemoval): Promise<number | undefined> {
  const { journal, state } = parts;
  const { id } = pending.remains;
  const entries = await journal.read(emptyHead(id));
  const closing = entries.find(({ type }) => type === REMOVED || type === ERASED);
  let files: number | undefined;
  if (closing) {
    await purge(parts, pending, closing.type === ERASED ? headAfter(closing) : undefined);
    files = (await emptyFolder(journal, id)) + (await freeKept(parts.storage, pending.kept ?? []));
  }
  await forgetRemoval(state, id);
  return files;
}

/** Without a head, the tombstone is there already. */
async function purge({ journal, state, now }: Parts, pending: PendingRemoval, head?: Head): Promise<void> {
  const { by, kind, remains, keys } = pending;
  if (head) await writeAnchor(journal, head);
  await Promise.all(keys.map(({ pk, sk }) => state.delete(pk, sk)));
  if (head && kind === 'erasure') {
    await eraseBodies(journal, remains.id);
    return state.putAll(indexRows(remains));
  }
  if (head) await writeTombstone(journal, remains.id, { by, length: head.length, hash: head.hash }, now());
  await deleteAfterTombstone(journal, remains.id);
  const { pk, sk } = summaryKey(remains);
  await state.delete(pk, sk);
}

/** Enough for retention to find the run when its time comes, and for the bill to add up. */
function remainsOf({ id, status, requested_at, tokens }: RunSummary): RunSummary {
  return { id, status, requested_at, tokens, title: '', user: '', channel: '', skills: [], erased: true };
}
