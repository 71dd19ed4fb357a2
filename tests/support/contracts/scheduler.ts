import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configSchema } from '../../../bot/catalog/config/config.ts';
import { Registry } from '../../../bot/catalog/registry/registry.ts';
import type { Core } from '../../../bot/engine/core.ts';
import { assembleCore } from '../../../bot/homes/assemble-core.ts';
import type { Scheduler } from '../../../bot/operations/triggers/scheduler.ts';
import { allSchedules, updateSchedule } from '../../../bot/operations/triggers/schedules.ts';
import type { FileStore } from '../../../bot/store/files/file-store.ts';
import { testStore } from '../store.ts';

interface Home {
  scheduler: Scheduler;
  /** A home that reads the core's clock is spared the wait for the next minute. */
  followsCoreClock: boolean;
  close(): Promise<void>;
}

const EVERY_MINUTE = '* * * * *';
const LEAP_DAY = '0 0 29 2 *';

/** What every `Scheduler` guarantees. */
export function schedulerContract(open: (core: Core) => Promise<Home>): void {
  test('a schedule fires as it was last set, and not once it is removed, however often either is repeated', async () => {
    let skippedMs = 0;
    const store = await testStore();
    const config = configSchema.parse({});
    const core = assembleCore({
      dynamo: store.client,
      tables: store.tables,
      files: {} as FileStore,
      key: 'key',
      catalog: () => ({ registry: new Registry([]), templates: [], problems: [] }),
      config: () => config,
      wake: async () => {},
      log: pino({ level: 'silent' }),
      now: () => Date.now() + skippedMs,
    });
    const { scheduler, followsCoreClock, close } = await open(core);
    onTestFinished(() => close().then(store.close));

    const timings = {
      s0000000a: [EVERY_MINUTE, undefined, undefined],
      s0000000b: [EVERY_MINUTE, LEAP_DAY],
      s0000000c: [EVERY_MINUTE, EVERY_MINUTE],
      s0000000d: [LEAP_DAY, EVERY_MINUTE],
    };
    for (const [id, crons] of Object.entries(timings)) {
      for (const cron of crons) await (cron ? scheduler.set({ id, cron, timezone: 'UTC' }) : scheduler.remove(id));
      const owner = { user: 'operator', channel: 'cli', template: 'drill', templateDigest: '', parameters: {} };
      const timing = { id, cron: EVERY_MINUTE, timezone: 'UTC', paused: false, servedUntil: 0 };
      await updateSchedule(core.state, id, () => ({ version: 1, ...owner, ...timing }));
    }
    if (followsCoreClock) skippedMs = 60_000;

    const fired = async () => (await allSchedules(core.state)).filter((it) => it.lastRun).map(({ id }) => id);
    await vi.waitFor(async () => expect(await fired()).toEqual(['s0000000c', 's0000000d']), {
      timeout: 150_000,
      interval: 250,
    });
  });
}
