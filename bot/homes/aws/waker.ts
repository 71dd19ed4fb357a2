import type { Desk } from '../../engine/engine.ts';
import { RUN_ID } from '../../engine/record/request.ts';
import { openRuns } from '../../engine/record/run-index.ts';
import { loadRun } from '../../engine/record/run-log.ts';
import { isSettled } from '../../engine/report/outbox.ts';
import { upkeep } from '../../operations/audit/upkeep.ts';
import { fireSchedule } from '../../operations/triggers/fire-schedule.ts';
import type { Executions, Turn } from './driver.ts';
import type { Due } from './scheduler.ts';

/** Everything but a request that can set a run going. */
export type Occasion =
  | { Records: { dynamodb: { Keys: { run: { S: string } } } }[] }
  | { 'detail-type': 'Step Functions Execution Status Change'; detail: { status: string; input: string } }
  | { 'detail-type': 'Scheduled Event'; time: string }
  | Due;

/** Past this, the fault is not one that time mends. An alarm tells the operator, and each day brings one more try. */
const MAX_FAILURES = 3;

export const STUCK = 'A run is stuck';

export async function wakeFor(desk: Desk, executions: Executions, occasion: Occasion): Promise<void> {
  if ('schedule' in occasion) await fireSchedule(desk, occasion.schedule, Date.parse(occasion.dueAt));
  else if ('Records' in occasion) {
    const runs = new Set(occasion.Records.map(({ dynamodb }) => dynamodb.Keys.run.S));
    await Promise.all([...runs].filter((run) => RUN_ID.test(run)).map((run) => wakeIfUnattended(desk, run)));
  } else if (occasion['detail-type'] === 'Scheduled Event') await doDailyRound(desk, executions, occasion.time);
  else await replace(desk, executions, JSON.parse(occasion.detail.input));
}

/** Covers a writer that died between its append and its wake. If it did not, this names the execution that it started. */
async function wakeIfUnattended(desk: Desk, id: string): Promise<void> {
  const run = await loadRun(desk.journal, id);
  if (run && !isSettled(run) && !run.isParked && !run.lease) await desk.wake(id, run.length);
}

async function replace(desk: Desk, executions: Executions, failed: Turn): Promise<void> {
  const { run, execution, failures } = failed;
  if (failures >= MAX_FAILURES) return desk.log.error({ run, execution }, STUCK);
  desk.log.warn({ run, execution }, 'An execution failed or was stopped, and another takes its place');
  await executions.succeed({ ...failed, failures: failures + 1, sleptAtLength: undefined });
}

/** AWS does not promise to deliver the event of a failed execution, so each open run is also looked at once a day. */
async function doDailyRound(desk: Desk, executions: Executions, time: string): Promise<void> {
  const day = time.slice(0, 10);
  for await (const run of openRuns(desk.state)) await executions.lookAt(run, day);
  await upkeep(desk);
}
