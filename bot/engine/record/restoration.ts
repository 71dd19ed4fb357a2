/**
 * After a restore, a run from before it may have gone further than its journal says. So each of its effects is put to a
 * person as an unknown outcome, once, before it is made. The time of the latest restore is in the state table:
 *
 *   restore   latest   epoch milliseconds
 */

import type { Journal } from '../../store/journal/journal.ts';
import type { StateStore } from '../../store/state/state-store.ts';
import type { Run } from './run.ts';
import { loadRun } from './run-log.ts';

export function markRestored(state: StateStore, at: number): Promise<void> {
  return state.put('restore', 'latest', at);
}

export function lastRestore(state: StateStore): Promise<number | undefined> {
  return state.get('restore', 'latest');
}

/** The time of the restore, if the run is older. An undo is as old as the run that it undoes, which may be undone already. */
export async function restoredSince(journal: Journal, run: Run, restoredAt?: number): Promise<number | undefined> {
  if (restoredAt === undefined) return undefined;
  const { ask } = run.request;
  // If the run that is undone cannot be read, the doubt stands.
  const first = ask.kind === 'undo' && (await loadRun(journal, ask.run).catch(() => ({ requestedAt: 0 })));
  return (first || run).requestedAt > restoredAt ? undefined : restoredAt;
}
