/**
 * In the state table, `removing` / RUN is written before a run is touched and deleted once it is gone. It holds all that
 * the work needs, since the run itself soon cannot say, so whichever removal comes next finishes one that crashed.
 */
import type { Key, RunSummary } from '../../engine/record/run-index.ts';
import type { StateStore } from '../../store/state/state-store.ts';
import type { Kept } from './lasting-storage.ts';

export interface PendingRemoval {
  /** The run that asked. */
  by: string;
  kind: 'retention' | 'erasure';
  /** What is left of the summary after an erasure. */
  remains: RunSummary;
  /** The rows of the state table that name the run. */
  keys: Key[];
  /** What it kept for an undo that can now never come. */
  kept?: Kept[];
}

const REMOVING = 'removing';

export function noteRemoval(state: StateStore, pending: PendingRemoval): Promise<void> {
  return state.put(REMOVING, pending.remains.id, pending);
}

export function forgetRemoval(state: StateStore, run: string): Promise<void> {
  return state.delete(REMOVING, run);
}

export async function isBeingRemoved(state: StateStore, run: string): Promise<boolean> {
  return (await state.get(REMOVING, run)) !== undefined;
}

export async function* pendingRemovals(state: StateStore): AsyncIterable<PendingRemoval> {
  for await (const { value } of state.query<PendingRemoval>(REMOVING)) yield value;
}
