import { wallTime } from '../../catalog/config/timing.ts';
import { findTemplate } from '../../catalog/templates/catalog.ts';
import type { Core } from '../../engine/core.ts';
import { openRun } from '../../engine/record/open-run.ts';
import { runIdOf } from '../../engine/record/request.ts';
import { fillForm } from '../../engine/steer/form.ts';
import { list, say, type Words } from '../../language/line.ts';
import { findDeclared, noteProgress } from './declared-schedules.ts';
import { findSchedule, type Schedule, updateSchedule } from './schedules.ts';

const MINUTE_MS = 60_000;
const LATE_MS = 2 * MINUTE_MS;

/**
 * Opens the run for one due time, in epoch milliseconds, and returns its id. Firing twice opens one run. Whatever is
 * wrong by now, with the template or with its creator's rights, is left for the run to find and report.
 */
export async function fireSchedule(core: Core, id: string, dueAt: number): Promise<string | undefined> {
  const schedule = (await findSchedule(core.state, id)) ?? (await findDeclared(core, id));
  if (!schedule || schedule.paused) return undefined;

  const { template, definition, templateDigest, user, channel } = schedule;
  const runId = runIdOf('schedule', id, String(Math.floor(dueAt / MINUTE_MS)));
  await openRun(core, runId, {
    via: 'schedule',
    user,
    channel,
    ask: { kind: 'template', template, definition, input: inputAt(core, runId, schedule, dueAt) },
    attachments: [],
    confirmed: { templateDigest },
    note: noteOf(schedule, dueAt, core.now()),
  });
  // A time that is still to come was served by a clock that has since been put back.
  const isBehind = ({ servedUntil }: Schedule): boolean => servedUntil < dueAt || servedUntil > core.now() + LATE_MS;
  const served = { servedUntil: dueAt, lastRun: runId };
  if (schedule.isDeclared) await noteProgress(core.state, { ...schedule, ...served });
  else
    await updateSchedule(core.state, id, (current) =>
      current && isBehind(current) ? { ...current, ...served } : current,
    );
  return runId;
}

function inputAt(core: Core, runId: string, schedule: Schedule, dueAt: number): Schedule['parameters'] {
  const template = schedule.definition ?? findTemplate(core.catalog(), schedule.template);
  if (!template) return schedule.parameters;
  const given = { values: schedule.parameters, attachments: [] };
  const { values } = fillForm(
    { ...core, now: () => dueAt },
    runId,
    schedule.timezone,
    { input: template.parameters },
    given,
  );
  return values;
}

function noteOf({ id, template, timezone }: Schedule, dueAt: number, now: number): Words {
  const origin = say('schedule.origin', { id, template, time: wallTime(dueAt, timezone), timezone });
  return list('sentences', [origin, now - dueAt > LATE_MS && say('schedule.late')]);
}
