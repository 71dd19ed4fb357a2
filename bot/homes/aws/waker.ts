import { lastDueTime } from '../../catalog/config/timing.ts';
import type { Core } from '../../engine/core.ts';
import { isSettled } from '../../engine/record/notices.ts';
import { RUN_ID } from '../../engine/record/request.ts';
import { openRuns } from '../../engine/record/run-index.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { upkeep } from '../../operations/audit/upkeep.ts';
import { findDeclared } from '../../operations/triggers/declared-schedules.ts';
import { fireSchedule } from '../../operations/triggers/fire-schedule.ts';
import { findSchedule } from '../../operations/triggers/schedules.ts';
import type { Workspace } from '../../slack/workspace.ts';
import type { DriverState, Executions } from './driver.ts';
import type { Due } from './scheduler.ts';
import { keepsDying, reportStuck } from './stuck.ts';

/** Everything but a request that can set a run going. */
export type WakerEvent =
  | { Records: { dynamodb: { Keys: { run: { S: string } } } }[] }
  | { 'detail-type': 'Step Functions Execution Status Change'; detail: { status: string; input: string } }
  | { 'detail-type': 'Scheduled Event'; time: string }
  | Due;

/** Past this, the fault is not one that time mends. An alarm tells the operator, and each day brings one more try. */
const MAX_FAILURES = 3;

/** Slack's token is read only when someone must be told. */
type OpenWorkspace = () => Promise<Workspace | undefined>;

export async function wakeFor(
  core: Core,
  executions: Executions,
  event: WakerEvent,
  workspace?: OpenWorkspace,
): Promise<void> {
  if ('schedule' in event) await fire(core, event);
  else if ('Records' in event) {
    const runs = new Set(event.Records.map(({ dynamodb }) => dynamodb.Keys.run.S));
    await Promise.all([...runs].filter((run) => RUN_ID.test(run)).map((run) => wakeIfUnattended(core, run)));
  } else if (event['detail-type'] === 'Scheduled Event') await doDailyRound(core, executions, event.time);
  else await replace(core, executions, JSON.parse(event.detail.input), workspace);
}

async function fire(core: Core, { schedule: id, dueAt, onlyIfDue }: Due): Promise<void> {
  const time = Date.parse(dueAt);
  const schedule = onlyIfDue && ((await findSchedule(core.state, id)) ?? (await findDeclared(core, id)));
  if (!schedule || lastDueTime(schedule, time) === time) await fireSchedule(core, id, time);
}

/** Covers a writer that died between its append and its wake. If it did not, this names the execution that it started. */
async function wakeIfUnattended(core: Core, id: string): Promise<void> {
  const run = await loadRun(core.journal, id);
  if (run && !isSettled(run) && !run.isParked && !run.lease) await core.wake(id, run.length);
}

async function replace(
  core: Core,
  executions: Executions,
  failed: DriverState,
  workspace?: OpenWorkspace,
): Promise<void> {
  const { run, execution, failures } = failed;
  const isDying = await keepsDying(core, run, Number.POSITIVE_INFINITY).catch(() => false);
  // What this appends brings an execution of its own.
  if (isDying || failures >= MAX_FAILURES) return reportStuck(core, await workspace?.(), run, isDying);
  core.log.warn({ run, execution }, 'An execution failed or was stopped, and another takes its place');
  await executions.succeed({ ...failed, failures: failures + 1, sleptAtLength: undefined });
}

/** AWS does not promise to deliver the event of a failed execution, so each open run is also looked at once a day. */
async function doDailyRound(core: Core, executions: Executions, time: string): Promise<void> {
  const day = time.slice(0, 10);
  for await (const run of openRuns(core.state)) await executions.lookAt(run, day);
  await upkeep(core);
}
