import { expect, test } from 'vitest';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

let script = (_request) => ({});
const bot = await sharedProbeBot({ model: (request) => script(request) });
const { slack } = bot;
const call = (skill: string, input = {}) => ({ calls: [{ skill, input }] });
const outage = { status: 429, code: 'insufficient_quota', message: 'No quota.' };

async function resume(run: string) {
  await slack.click({ message: await bot.message(run, 'receipt'), label: 'Resume' });
  await bot.local.driver.idle();
}

test('a model that fails after the first of three actions fails the run, and Resume plans on without repeating it', async () => {
  const plan = [
    call('probe_write'),
    call('probe_read', { n: 2 }),
    call('probe_read', { n: 3 }),
    { text: 'All three.' },
  ];
  script = ({ results }) => (results.length === 0 ? plan[0] : { status: 500 });
  const { run } = await bot.ask('write an entry, then read the gauge twice');
  await bot.press(run, 'Approve');
  expect(await bot.finished(run)).toMatchObject({
    status: 'failed',
    reply: expect.stringMatching(/^I could not finish the request.*\nAlready done: write\./),
  });
  expect(textOf(await bot.message(run, 'receipt'))).toContain('Failed');

  script = ({ results }) => plan[results.length];
  await resume(run);
  expect(await bot.view(run)).toMatchObject({ status: 'completed', reply: 'All three.' });
  expect(bot.calls(run)).toEqual(['run write', 'run read', 'run read_2']);
  expect(textOf(await bot.message(run, 'answer'))).toContain('All three.');
});

test('a plan that ran out of rounds gets more when it is resumed', async () => {
  script = ({ results }) => (results.length < 17 ? call('probe_read', { n: results.length }) : { text: 'Read.' });
  const { run } = await bot.ask('read the gauge 17 times');
  expect(await bot.finished(run)).toMatchObject({ status: 'failed', reply: expect.stringContaining('16 rounds') });
  await slack.command({ command: '/project', text: `resume ${run}` });
  await bot.local.driver.idle();
  expect((await bot.view(run)).status).toBe('completed');
  expect(bot.calls(run)).toHaveLength(17);
});

test('retrying a step of an unfinished plan does not complete the run while the model is still down', async () => {
  script = ({ results }) => (results.length === 0 ? call('probe_read', { fault: 400, times: 1 }) : outage);
  const { run } = await bot.ask('read the gauge, and more');
  await bot.finished(run);
  await slack.command({ command: '/project', text: `retry ${run} read` });
  await bot.local.driver.idle();
  expect(await bot.view(run)).toMatchObject({
    status: 'failed',
    resumable: true,
    steps: { read: { status: 'completed' } },
  });
});
