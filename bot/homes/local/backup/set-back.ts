import { markRestored } from '../../../engine/record/restoration.ts';
import { openRuns } from '../../../engine/record/run-index.ts';
import { forgetProgress } from '../../../operations/triggers/declared-schedules.ts';
import { allSchedules, updateSchedule } from '../../../operations/triggers/schedules.ts';
import { StateStore } from '../../../store/state/state-store.ts';
import type { OpenFolder } from '../folder/open-folder.ts';

/** What may have gone further than the data shows. */
export interface SetBack {
  open_runs: string[];
  schedules: number;
}

/** Readies data that is older than what really happened, so that nothing is done again unasked. */
export async function setBack({ store }: OpenFolder): Promise<SetBack> {
  const state = new StateStore(store.client, store.tables.state, Date.now);
  const now = Date.now();
  await markRestored(state, now);
  const schedules = await allSchedules(state);
  for (const { id } of schedules) {
    await updateSchedule(state, id, (current) => current && { ...current, servedUntil: now });
  }
  await forgetProgress(state);
  const runs: string[] = [];
  for await (const run of openRuns(state)) runs.push(run);
  return { open_runs: runs, schedules: schedules.length };
}
