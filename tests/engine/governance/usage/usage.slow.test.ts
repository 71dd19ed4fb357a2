import { expect, test } from 'vitest';
import { probeBot } from '../../../support/bot.ts';
import { admin, call, rig } from '../../../support/governed.ts';
import { probe } from '../../../support/probes.ts';

const DAY_MS = 86_400_000;

/** Each call replies at once, with the code and the duration that its input names. */
const instant = () =>
  rig(() => ({
    invoke: async ({ manifest }, { input: { code = 200, ms = 1 } }) => ({
      kind: 'replied',
      reply: { code: manifest.name === 'broken' ? 500 : code, message: 'So it went.', data: {} },
      durationMs: ms,
    }),
  }));

test('stats count every attempt under the version that got it, and survive a restart', async () => {
  const rigged = instant();
  const files = {
    'skills/probe/broken/skill.yaml': probe('Always fails.', { max_retries: 1, fallback: 'probe.hasty' }),
  };
  const bot = await probeBot({ adapt: rigged.adapt, files });
  await call(bot, 'probe.read', { ms: 60_000 });
  rigged.aheadMs += 31 * DAY_MS;
  await Promise.all(Array.from({ length: 20 }, (_, index) => call(bot, 'probe.read', { ms: (index + 1) * 100 })));
  for (const code of [400, 404, 500, 503, 500]) await call(bot, 'probe.read', { code });
  await call(bot, 'probe.broken');
  await bot.restart();

  expect((await admin(bot, 'stats')).steps.stats?.output).toMatchObject({
    skills: [
      {
        skill: 'probe.read@1.0.0',
        calls: 25,
        success_pct: 80,
        bad_input: 2,
        faults: 3,
        p50_ms: 1_000,
        p95_ms: 1_900,
        p99_ms: 2_000,
        timeout_ms: 30_000,
        suggested_timeout_ms: 6_000,
      },
      { skill: 'probe.broken@1.0.0', calls: 2, success_pct: 0, p50_ms: null },
      { skill: 'probe.hasty@1.0.0', calls: 1, suggested_timeout_ms: null },
    ],
  });
  expect((await admin(bot, 'stats probe.read days=40')).reply).toBe('Calls in the last 40 days: 26.');
  expect((await admin(bot, 'stats probe.broken')).reply).toBe('Calls in the last 30 days: 2.');
});

async function usedOnce() {
  const rigged = instant();
  const bot = await probeBot({ adapt: rigged.adapt });
  const ask = async (text: string) => bot.finished((await bot.ask(text)).run);
  expect(Object.keys((await ask('read the gauge')).steps)).toEqual(['read']);
  return { bot, rigged, ask };
}

test('a skill unused for 90 days leaves the shortlist with a notice, and its name brings it back', async () => {
  const { bot, rigged, ask } = await usedOnce();
  for (const _ of [1, 2, 3, 4]) {
    rigged.aheadMs += 23 * DAY_MS;
    expect((await ask('ping example.org')).status).toBe('completed');
  }
  const missed = await ask('read the gauge');
  expect(missed.steps).toEqual({});
  expect(missed.reply).toMatch(/probe.read was not offered, as nobody has used it for 90 days/);
  expect((await admin(bot, 'stats')).reply).toMatch(/Off the shortlist.*probe.read/);

  expect(Object.keys((await ask('read the gauge with probe.read')).steps)).toEqual(['read']);
  expect(Object.keys((await ask('read the gauge')).steps)).toEqual(['read']);
});

test('a bot that was idle for months hides nothing', async () => {
  const { rigged, ask } = await usedOnce();
  rigged.aheadMs += 200 * DAY_MS;
  await ask('ping example.org');
  expect(Object.keys((await ask('read the gauge')).steps)).toEqual(['read']);
});
