import { nextTimes } from '../../catalog/config/timing.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import { faultOfTemplate, findTemplate } from '../../catalog/templates/catalog.ts';
import type { Core } from '../../engine/core.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { type RunStatus, statusOf } from '../../engine/record/status.ts';
import { withoutSealed } from '../../engine/secrets/sealed.ts';
import { say, type Words } from '../../language/line.ts';
import type { Schedule } from './schedules.ts';

/** A schedule as Slack and the CLI list it. */
export type ScheduleView = Pick<Schedule, 'id' | 'template' | 'cron' | 'timezone' | 'user' | 'channel' | 'paused'> & {
  parameters: Input;
  /** ISO 8601. Absent while it is paused. */
  next_at?: string;
  last_run?: { id: string; status: RunStatus };
  /** It is in `skillhand.yaml`, and is changed only there. */
  declared?: true;
  /** Why its next run will not go through by itself. */
  warning?: Words;
};

const CHANGED = say('schedule.changed');

export async function viewOfSchedule(core: Core, schedule: Schedule): Promise<ScheduleView> {
  const { id, template, parameters, cron, timezone, user, channel, paused, lastRun } = schedule;
  const [next] = paused ? [] : nextTimes(schedule, core.now(), 1);
  const run = lastRun === undefined ? undefined : await loadRun(core.journal, lastRun);
  const catalog = core.catalog();
  const isChanged = !schedule.isDeclared && findTemplate(catalog, template)?.digest !== schedule.templateDigest;
  const warning = faultOfTemplate(catalog, template) ?? (isChanged ? CHANGED : undefined);
  return {
    ...{ id, template, parameters: withoutSealed(parameters), cron, timezone, user, channel, paused },
    next_at: next === undefined ? undefined : new Date(next).toISOString(),
    last_run: run && { id: run.id, status: statusOf(run) },
    declared: schedule.isDeclared,
    warning: schedule.definition ? undefined : warning,
  };
}
