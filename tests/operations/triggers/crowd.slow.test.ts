import { expect, test } from 'vitest';
import { listRuns } from '../../../bot/engine/record/list-runs.ts';
import { allSchedules, findSchedule } from '../../../bot/operations/triggers/schedules.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { probeBot } from '../../support/bot.ts';
import { rig, until } from '../../support/governed.ts';

const DAY_MS = 86_400_000;
const templates = {
  keep: `steps: [{ name: keep, skill: files.file_write, input: { path: "{{ run.id }}.txt", text: kept } }]`,
  look: 'steps: [{ name: look, skill: probe.read }]',
};

async function scheduled(template: string, config = {}) {
  const clock = rig();
  const bot = await probeBot({ templates, config: { skills: ['files.*'], ...config }, adapt: clock.adapt });
  await bot.press(await bot.command(`/project schedule ${template} when="daily 09:00"`), 'Approve');
  const [schedule] = await allSchedules(bot.local.engine.state);
  return { bot, clock, schedule };
}

test.for(['while it runs', 'across a restart'])(
  'schedules resume when a clock that was a year ahead is corrected %s',
  async (when) => {
    const { bot, clock, schedule } = await scheduled('look');
    const lastRun = async () => (await findSchedule(bot.local.engine.state, schedule.id)).lastRun;
    clock.aheadMs = 365 * DAY_MS;
    const early = await until(lastRun);
    await bot.finished(early);

    clock.aheadMs = 0;
    if (when === 'across a restart') await bot.restart();
    // The scheduler looks at the clock once a second.
    await new Promise((done) => setTimeout(done, 1_500));
    expect(await lastRun()).toBe(early);
    clock.aheadMs = DAY_MS;
    await until(async () => (await lastRun()) !== early);
    expect((await bot.finished(await lastRun())).status).toBe('completed');
  },
);

test('140 schedules that store a file in one minute all run, whatever the limits on asking', async () => {
  const { bot, clock, schedule } = await scheduled('keep', { limits: { requests_per_minute: 20 } });
  const { state } = bot.local.engine;
  const ids = Array.from({ length: 139 }, (_, index) => `s${String(index).padStart(8, '0')}`);
  await state.putAll(ids.map((id) => ({ pk: 'schedules', sk: id, value: { ...schedule, id } })));
  await bot.restart();

  clock.aheadMs = DAY_MS;
  const answers = () => bot.slack.workspace.messages.filter((it) => it.metadata?.event_payload.key === 'answer:1');
  await expect.poll(() => answers().length, { timeout: 240_000, interval: 500 }).toBe(141);
  expect(answers().map(textOf).join()).not.toMatch(/queue is full/);
  const runs = await listRuns(bot.local.engine, { skill: 'files.file_write' }, 200);
  expect(runs.map(({ status }) => status)).toEqual(Array(140).fill('completed'));
}, 300_000);
