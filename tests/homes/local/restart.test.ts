import { setImmediate as nextTurn } from 'node:timers/promises';
import { pino } from 'pino';
import { afterEach, expect, test } from 'vitest';
import { LocalDriver } from '../../../bot/homes/local/driver.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../../support/bot.ts';

const DAY_MS = 86_400_000;
const readRuns = new Set<string>();
const usual = { offsetMs: 0, isWakeLost: false, failedListings: 0 };
const world = { ...usual };
afterEach(() => void Object.assign(world, usual));

const bot = await sharedProbeBot({
  adapt(parts) {
    const watch = (next) => async (args) => {
      const keys = Object.values(args.input.ExpressionAttributeValues ?? {}).map(({ S }) => S);
      if (args.input.TableName === 'journal') readRuns.add(keys[0]);
      if (keys.includes('open') && world.failedListings-- > 0) throw new Error('The store is down.');
      return next(args);
    };
    parts.dynamo.middlewareStack.add(watch, { step: 'initialize' });
    return {
      ...parts,
      now: () => Date.now() + world.offsetMs,
      wake: async (run, length) => (world.isWakeLost ? undefined : parts.wake(run, length)),
    };
  },
});

async function parked() {
  const { run } = await bot.ask('write an entry');
  await bot.message(run, 'prompt');
  await bot.local.driver.idle();
  return run;
}

test('a start reads no parked run, and takes up those that were stored or approved but never woken', async () => {
  const [waiting, approved] = await Promise.all([parked(), parked()]);
  world.isWakeLost = true;
  await bot.press(approved, 'Approve');
  const { run: stored } = await bot.ask('read the gauge');
  expect(bot.calls()).toEqual([]);

  readRuns.clear();
  Object.assign(world, { isWakeLost: false, failedListings: 1 });
  await bot.restart();
  await bot.local.driver.idle();
  expect([approved, stored, waiting].map((run) => readRuns.has(run))).toEqual([true, true, false]);
  for (const run of [approved, stored]) expect((await bot.finished(run)).status).toBe('completed');

  await bot.press(waiting, 'Approve');
  expect((await bot.finished(waiting)).status).toBe('completed');
});

test.each([
  ['while the bot is down', DAY_MS],
  ['after the start', 0],
])('an approval expires when its time comes %s', async (_, laterMs) => {
  world.offsetMs = laterMs ? 0 : 2_500 - DAY_MS;
  const run = await parked();
  world.offsetMs = laterMs;
  await bot.restart();
  expect(textOf(await bot.message(run, 'answer'))).toMatch(/expired/);
  expect(bot.calls(run)).toEqual([]);
});

test('a new request goes ahead of the runs that a start takes up, and none of those waits for a hung one', async () => {
  const backlog = Array.from({ length: 200 }, (_, index) => `r${index}`);
  const order: string[] = [];
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const driver = new LocalDriver(
    async (run) => {
      if (order.push(run) === 1) setImmediate(() => driver.wake('new'));
      await (order.length <= 6 ? released : nextTurn());
      return { next: 'stop', reason: 'ended' };
    },
    pino({ level: 'silent' }),
  );
  driver.takeUp(async function* () {
    yield backlog.map((run) => ({ run }));
  });
  await expect.poll(() => order.length, { timeout: 20_000 }).toBe(backlog.length + 1);
  expect(order.indexOf('new')).toBeLessThan(10);
  release();
  await driver.stop();
});
