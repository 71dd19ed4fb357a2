import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { configSchema } from '../../../bot/catalog/config/config.ts';
import type { RunEvent } from '../../../bot/engine/record/events.ts';
import { appendTo, openRun } from '../../../bot/engine/record/open-run.ts';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { loadRun } from '../../../bot/engine/record/run-log.ts';
import { assembleCore, type CoreParts } from '../../../bot/homes/assemble-core.ts';
import type { DriverState, Executions } from '../../../bot/homes/aws/driver.ts';
import { keepsDying, STUCK } from '../../../bot/homes/aws/stuck.ts';
import { wakeFor } from '../../../bot/homes/aws/waker.ts';
import { updateSchedule } from '../../../bot/operations/triggers/schedules.ts';
import { testStore } from '../../support/store.ts';

let store: Awaited<ReturnType<typeof testStore>>;
beforeAll(async () => {
  store = await testStore();
});
afterAll(() => store.close());

/** A core on a real store, which notes what it is asked to start. */
function watched() {
  const started: unknown[] = [];
  const lines: { msg: string }[] = [];
  const note = async (...what: unknown[]) => void started.push(what);
  const core = assembleCore({
    dynamo: store.client,
    tables: store.tables,
    key: 'key',
    catalog: () => ({ templates: [], problems: [] }),
    config: () => configSchema.parse({}),
    wake: note as CoreParts['wake'],
    log: pino({}, { write: (line) => lines.push(JSON.parse(line)) }),
  } as CoreParts);
  async function runWith(...events: RunEvent[]) {
    const run = runIdOf(randomUUID());
    await openRun(core, run, {
      via: 'cli',
      user: 'operator',
      channel: 'cli',
      ask: { kind: 'text', text: 'hi' },
      attachments: [],
    });
    await appendTo(core, run, () => events);
    started.length = 0;
    return run;
  }
  return { core, executions: { succeed: note, lookAt: note } as unknown as Executions, started, lines, runWith };
}

test('the stream wakes a run that has news and no worker, and no other', async () => {
  const { core, executions, started, runWith } = watched();
  const leased: RunEvent = { type: 'leased', worker: 'w', until: Date.now() + 60_000 };
  const nudged = await runWith(leased, { type: 'parked' }, { type: 'nudged' });
  const runs = [nudged, nudged, await runWith(leased), await runWith(leased, { type: 'parked' }), runIdOf('removed')];
  await wakeFor(core, executions, { Records: runs.map((S) => ({ dynamodb: { Keys: { run: { S } } } })) });
  expect(started).toEqual([[nudged, 4]]);
});

test('a failed execution is replaced three times in a row, and then its run is reported', async () => {
  const { core, executions, started, lines } = watched();
  for (const failures of [0, 1, 2, 3]) {
    const turn: DriverState = {
      version: 1,
      run: 'r1',
      execution: `r1-${failures}`,
      turns: 0,
      failures,
      sleptAtLength: 2,
    };
    const detail = { status: 'FAILED', input: JSON.stringify(turn) };
    await wakeFor(core, executions, { 'detail-type': 'Step Functions Execution Status Change', detail });
  }
  expect(started).toMatchObject([1, 2, 3].map((failures) => [{ failures, sleptAtLength: undefined }]));
  expect(lines.filter(({ msg }) => msg === STUCK)).toMatchObject([{ run: 'r1' }]);
});

test("EventBridge's daily event has each open run looked at", async () => {
  const { core, executions, started, runWith } = watched();
  const run = await runWith();
  const event = { 'detail-type': 'Scheduled Event' as const, time: '2027-01-05T03:17:00Z', detail: {} };
  await wakeFor(core, executions, event);
  expect(started).toContainEqual([run, '2027-01-05']);
});

const leasedBy = (...workers: string[]) => workers.map((worker): RunEvent => ({ type: 'leased', worker, until: 100 }));

test('a run keeps dying once three workers in a row have lost their lease without moving it', async () => {
  const { core, runWith } = watched();
  const isDying = async (events: RunEvent[], now = 100) => keepsDying(core, await runWith(...events), now);
  expect(await isDying(leasedBy('a', 'b', 'c'))).toBe(true);
  expect(await isDying(leasedBy('a', 'b', 'c'), 99)).toBe(false);
  expect(await isDying(leasedBy('a', 'a', 'b'))).toBe(false);
  expect(await isDying([...leasedBy('a', 'b'), { type: 'parked' }, ...leasedBy('c')])).toBe(false);
  expect(await isDying([...leasedBy('a', 'b'), { type: 'files_fetched', files: {} }, ...leasedBy('c')])).toBe(false);
});

test('a run that keeps dying is halted and reported at its first failed execution', async () => {
  const { core, executions, lines, runWith } = watched();
  const run = await runWith(...leasedBy('a', 'b', 'c'));
  const detail = { status: 'FAILED', input: JSON.stringify({ run, execution: `${run}-1`, failures: 0 }) };
  await wakeFor(core, executions, { 'detail-type': 'Step Functions Execution Status Change', detail });
  expect((await loadRun(core.journal, run))?.halt?.kind).toBe('failed');
  expect(lines.filter(({ msg }) => msg === STUCK)).toHaveLength(1);
  expect(await keepsDying(core, run, 100)).toBe(false);
});

test("a schedule's twin fires it only on the day when the clocks skip its time", async () => {
  const { core, executions, started } = watched();
  const schedule = {
    id: 's00000001',
    cron: '30 2 * * *',
    timezone: 'America/New_York',
    template: 't',
    user: 'U1',
    channel: 'C1',
    parameters: {},
    servedUntil: 0,
  };
  await updateSchedule(core.state, 's00000001', () => schedule);
  for (const [dueAt, runs] of [
    ['2027-03-13T08:00:00Z', 0],
    ['2027-03-14T07:00:00Z', 1],
    ['2027-03-15T07:00:00Z', 1],
  ] as const) {
    await wakeFor(core, executions, { schedule: 's00000001', dueAt, onlyIfDue: true });
    expect(started).toHaveLength(runs);
  }
});
