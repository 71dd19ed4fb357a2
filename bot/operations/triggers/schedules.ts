/**
 * Schedules, in the state table:
 *
 *   schedules   ID   a `Schedule`
 *
 * Their number is bounded, so a listing reads them all.
 */

import type { Input } from '../../catalog/registry/json-schema.ts';
import type { Template } from '../../catalog/templates/template.ts';
import { type Asker, isAdmin, type Policy } from '../../engine/rights/rights.ts';
import type { StateStore } from '../../store/state/state-store.ts';
import type { Timing } from './scheduler.ts';

export interface Schedule extends Timing {
  version: 1;
  template: string;
  /** The template as its creator approved it. The configuration approves a declared one, as it then is. */
  templateDigest?: string;
  /** For a request that worked: the template that was made of it, which the catalog does not hold. */
  definition?: Template;
  /** It is in `skillhand.yaml`, and not in this table. */
  isDeclared?: true;
  /** As they were typed, so that "yesterday" is read anew at each due time. */
  parameters: Input;
  /** Its creator, with whose rights it runs. */
  user: string;
  channel: string;
  paused: boolean;
  /** No firing is owed for this time or an earlier one. */
  servedUntil: number;
  lastRun?: string;
}

export const SCHEDULE_ID = /^s[0-9a-f]{8}$/;

const SCHEDULES = 'schedules';

export async function findSchedule(state: StateStore, id: string): Promise<Schedule | undefined> {
  return SCHEDULE_ID.test(id) ? state.get<Schedule>(SCHEDULES, id) : undefined;
}

export async function allSchedules(state: StateStore): Promise<Schedule[]> {
  const schedules: Schedule[] = [];
  for await (const { value } of state.query<Schedule>(SCHEDULES)) schedules.push(value);
  return schedules;
}

/** Returning undefined deletes it. */
export function updateSchedule(
  state: StateStore,
  id: string,
  change: (current: Schedule | undefined) => Schedule | undefined,
): Promise<Schedule | undefined> {
  return state.update(SCHEDULES, id, change);
}

/** People see and change their own schedules and those of the channel that they ask in. Admins do so for all. */
export function mayManage(policy: Policy, { person, channel }: Asker, schedule: Schedule): boolean {
  return schedule.user === person.id || schedule.channel === channel.id || isAdmin(policy, person);
}
