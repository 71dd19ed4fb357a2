import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { openLocalBot } from '../../../bot/homes/local/local-bot.ts';
import { readSettings } from '../../../bot/homes/local/settings.ts';
import { fireSchedule } from '../../../bot/operations/triggers/fire-schedule.ts';
import { findSchedule } from '../../../bot/operations/triggers/schedules.ts';
import { probeBot } from '../../support/bot.ts';
import { bundledCli } from '../../support/bundled-cli.ts';
import { cli } from '../../support/cli.ts';
import { probeFolder } from '../../support/probes.ts';

await bundledCli();

const templates = { page: 'steps: [{ name: call, skill: probe.page, input: { team: db } }]' };

test('a schedule from the command line is confirmed, fired by the running server, listed, paused and deleted', async () => {
  let offsetMs = 0;
  const bot = await probeBot({ templates, adapt: (parts) => ({ ...parts, now: () => Date.now() + offsetMs }) });
  const run = (...args: string[]) => cli(['schedule', ...args], bot.env);

  expect(await run('create', 'page', '* * * * *')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('5 minutes'),
  });
  const unconfirmed = await run('create', 'page', 'hourly');
  expect([unconfirmed.status, unconfirmed.stdout]).toEqual([3, expect.stringContaining('CANNOT BE UNDONE')]);
  const options = ['--timezone', 'Asia/Tokyo', '--channel', 'C0OPS', '--yes', '--json'];
  const { id } = (await run('create', 'page', 'daily 09:00', ...options)).json().steps.create.output;

  offsetMs = 86_400_000;
  const fired = await bot.slack.waitFor(async () => (await findSchedule(bot.local.engine.state, id))?.lastRun);
  expect(await bot.finished(fired)).toMatchObject({ status: 'completed', user: 'operator', channel: 'C0OPS' });
  expect((await run('list')).stdout).toMatch(new RegExp(`${id}.*Asia/Tokyo.*09:00.*${fired} completed`));

  expect((await run('pause', id)).status).toBe(0);
  expect(await fireSchedule(bot.local.engine, id, Date.now())).toBeUndefined();
  expect((await run('delete', id, '--yes')).status).toBe(0);
  expect((await run('list', '--json')).json()).toEqual([]);
});

test('a schedule that was made while no server ran is found by the next one', async () => {
  const folder = probeFolder({ templates });
  onTestFinished(folder.remove);
  const env = { ...folder.env, SKILLHAND_DIR: folder.dir };
  const made = await cli(['schedule', 'create', 'page', 'hourly', '--yes', '--json'], env);
  const { id } = made.json().steps.create.output;

  const bot = await openLocalBot({
    settings: readSettings({ ...env, SKILLHAND_EMBEDDINGS: 'off' }),
    log: pino({ level: 'silent' }),
    role: 'server',
    adapt: (parts) => ({ ...parts, now: () => Date.now() + 5 * 3_600_000 }),
  });
  onTestFinished(bot.close);
  await expect.poll(() => folder.calls(), { timeout: 20_000 }).toEqual(['run call']);
  expect((await findSchedule(bot.engine.state, id))?.lastRun).toBe(folder.ledger()[0].context.run_id);
});
