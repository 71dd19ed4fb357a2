import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { configSchema } from '../../../bot/catalog/config/config.ts';
import type { RunEvent } from '../../../bot/engine/record/events.ts';
import { appendTo, openRun } from '../../../bot/engine/record/open-run.ts';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { assembleCore, type CoreParts } from '../../../bot/homes/assemble-core.ts';
import type { DriverState, Executions } from '../../../bot/homes/aws/driver.ts';
import { STUCK, wakeFor } from '../../../bot/homes/aws/waker.ts';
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
