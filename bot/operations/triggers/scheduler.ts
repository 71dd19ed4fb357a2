import type { Recurrence } from '../../catalog/config/timing.ts';

/** When a schedule fires. What it starts is in the state table or the configuration, under the same id. */
export interface Timing extends Recurrence {
  id: string;
}

/** The home's clock for schedules: a cron library on one machine, EventBridge Scheduler on AWS. */
export interface Scheduler {
  /** From now on the home calls `fireSchedule(core, id, dueAt)` at each due time, at least once. Safe to repeat. */
  set(timing: Timing): Promise<void>;
  /** Safe to repeat. */
  remove(id: string): Promise<void>;
}
