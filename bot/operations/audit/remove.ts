import { erase } from './erasure.ts';
import type { Keeper, KeeperParts, Outcome, Removal } from './keeper.ts';
import { pendingRemovals } from './pending-removals.ts';
import { finishRemoval } from './remove-run.ts';
import { expire } from './retention.ts';

/** One call starts on no further run after this long. It always removes one first, so that it cannot stall. */
const BUDGET_MS = 20_000;

export function createKeeper(parts: KeeperParts): Keeper {
  return async (removal) => {
    const stopAt = parts.now() + BUDGET_MS;
    const removed = { runs: 0, files: 0, done: true };
    for await (const outcome of outcomesOf(parts, removal)) {
      if (outcome === 'busy') {
        removed.done = false;
        continue;
      }
      removed.runs += outcome.runs;
      removed.files += outcome.files;
      if (parts.now() > stopAt) return { ...removed, done: false };
    }
    return removed;
  };
}

async function* outcomesOf(parts: KeeperParts, removal: Removal): AsyncIterable<Outcome> {
  for await (const pending of pendingRemovals(parts.state)) {
    const files = await finishRemoval(parts, pending);
    if (files !== undefined && pending.by === removal.run) yield { runs: 1, files };
  }
  yield* removal.kind === 'erasure' ? erase(parts, removal) : expire(parts, removal);
}
