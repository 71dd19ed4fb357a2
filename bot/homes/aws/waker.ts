import type { Core } from '../../engine/core.ts';
import { isSettled } from '../../engine/record/notices.ts';
import { RUN_ID } from '../../engine/record/request.ts';
import { openRuns } from '../../engine/record/run-index.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { upkeep } from '../../operations/audit/upkeep.ts';
import { fireSchedule } from '../../operations/triggers/fire-schedule.ts';
import type { DriverState, Executions } from './driver.ts';
import type { Due } from './scheduler.ts';

/** Everything but a request that can set a run going. */
export type WakerEvent =
  | { Records: { dynamodb: { Keys: { run: { S: string } } } }[] }
  | { 'detail-type': 'Step Functions Execution Status Change'; detail: { status: string; input: string } }
  | { 'detail-type': 'Scheduled Event'; time: string }
  | Due;

/** Past this, the fault is not one that time mends. An alarm tells the operator, and each day brings one more try. */
const MAX_FAILURES = 3;

export const STUCK = 'A run is stuck';

export async function wakeFor(core: Core, executions: Executions, event: WakerEvent): Promise<void> {
  if ('schedule' in event) await fireSchedule(core, event.schedule, Date.parse(event.dueAt));
  else if ('Records' in event) {
    const runs = new Set(event.Records.map(({ dynamodb }) => dynamodb.Keys.run.S));
    await Promise.all([...runs].filter((run) => RUN_ID.test(run)).map((run) => wakeIfUnattended(core, run)));
  } else if (event['detail-type'] === 'Scheduled Event') await doDailyRound(core, executions, event.time);
  else await replace(core, executions, JSON.parse(event.detail.input));
}

/** Covers a writer that died between its append and its wake. If it did not, this names the execution that it started. */
async function wakeIfUnattended(core: Core, id: string): Promise<void> {
  const run = await loadRun(core.journal, id);
  if (run && !isSettled(run) && !run.isParked && !run.lease) await core.wake(id, run.length);
}

async function replace(core: Core, executions: Executions, failed: DriverState): Promise<void> {
  const { run, execution, failures } = failed;
  if (failures >= MAX_FAILURES) return core.log.error({ run, execution }, STUCK);
  core.log.warn({ run, execution }, 'An execution failed or was stopped, and another takes its place');
  await executions.succeed({ ...failed, failures: failures + 1, sleptAtLength: undefined });
}

/** AWS does not promise to deliver the event of a failed execution, so each open run is also looked at once a day. */
async function doDailyRound(core: Core, executions: Executions, time: string): Promise<void> {
  const day = time.slice(0, 10);
  for await (const run of openRuns(core.state)) await executions.lookAt(run, day);
  await upkeep(core);
}
