import { afterEach, describe, expect, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { loadRun } from '../../bot/engine/record/run-log.ts';
import { Workspace } from '../../bot/slack/workspace.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({
  templates: {
    twice: `steps:
      - { name: a, skill: probe.write }
      - { name: q, needs: [a], ask: { question: Go on? } }`,
    guarded: 'approval: { by: ["@approvers"] }\nsteps: [{ name: a, skill: probe.write }]',
  },
});
const { slack } = bot;
afterEach(() => slack.clearFaults());

const FOR_AN_HOUR = { retryAfter: 3_600, times: 1_000 };
const runOf = (id: string) => loadRun(bot.local.engine.journal, id);
const lastEphemeral = () => textOf(slack.ephemerals().at(-1));
async function callsDuring(work: () => Promise<unknown>) {
  const before = slack.tally();
  await work();
  await bot.local.driver.idle();
  const counts = Object.entries(slack.tally()).map(([method, { calls }]) => [
    method,
    calls - (before[method]?.calls ?? 0),
  ]);
  // Whether a request is slow enough to be given a sign of life depends on the machine.
  return Object.fromEntries(counts.filter(([method, count]) => count > 0 && !/^(reactions|assistant)/.test(method)));
}

describe('an ordinary request', () => {
  test('reads nothing from Slack once the person and the channel are known, whichever twin comes first', async () => {
    await bot.chat('hello');
    for (const bareMention of ['first', 'last']) {
      expect(await callsDuring(() => bot.chat('hello', { bareMention }))).toEqual({ 'chat.postMessage': 1 });
    }
  });

  test('in a new direct message asks only who the person is', async () => {
    const user = slack.addUser({ name: 'newcomer' });
    expect(await callsDuring(() => bot.chat('hello', { user, channel: 'dm' }))).toEqual({
      'users.info': 1,
      'chat.postMessage': 1,
    });
  });
});

describe('a 429 is a wait, and no failure,', () => {
  test('for a lookup', async () => {
    const { ts: threadTs } = await slack.say({ text: 'a remark' });
    slack.failNext('conversations.replies', { retryAfter: 0, times: 2 });
    const { run } = await bot.ask('read the gauge', { threadTs });
    const held = await slack.waitFor(async () => (await runOf(run)).hold && runOf(run));
    expect([held.faults, String(held.hold.reason)]).toEqual([0, 'Slack is limiting the rate of calls.']);
    expect((await bot.finished(run)).status).toBe('completed');
  });

  test('for a message, which is not looked for in the thread, and whose file goes once', async () => {
    const calls = await callsDuring(async () => {
      const { run } = await bot.ask(`read the gauge ms=100 say="${'word '.repeat(1_000)}"`);
      const stop = slack.onChange(() => {
        if (slack.calls().at(-1).method !== 'files.info') return;
        stop();
        slack.failNext('chat.postMessage', { retryAfter: 0 });
      });
      await bot.finished(run);
      await bot.local.driver.idle();
      expect((await runOf(run)).deliveries.get('answer:1')).toMatchObject({ attempts: 1, waits: 1 });
    });
    expect(calls).toMatchObject({ 'files.completeUploadExternal': 1 });
    expect(calls).not.toHaveProperty(['conversations.replies']);
  });

  test('for a Slack skill, before its effect and after it', async () => {
    const { run } = await bot.ask('skill run slack.send_notification to=#ops text=hello', {
      files: [{ name: 'a.txt', content: 'a' }],
    });
    await bot.message(run, 'prompt');
    slack.failNext('users.conversations', { retryAfter: 0, times: 5 });
    slack.failNext('files.completeUploadExternal', { retryAfter: 0, times: 2 });
    await bot.press(run, 'Approve');
    expect((await bot.finished(run)).status).toBe('completed');
    expect(slack.messages('ops').map(textOf)).toEqual([expect.stringContaining('hello'), '(file: a.txt)']);
  });
});

test('a command that has to wait too long for Slack says when to try again', async () => {
  slack.failNext('users.info', { retryAfter: 30 });
  await slack.command({ user: slack.addUser({ name: 'stranger' }), channel: 'dm', command: '/project', text: 'list' });
  expect(lastEphemeral()).toBe('Slack is limiting the rate of calls. Please try again in 30 seconds.');
});

test('while edits are refused, prompts and answers still come, and a receipt is not edited for progress', async () => {
  slack.failNext('chat.update', FOR_AN_HOUR);
  const before = slack.calls('chat.update').length;
  const run = await bot.command('/project run twice');
  await bot.press(run, 'Approve');
  const question = await slack.waitFor(() => slack.workspace.messages.findLast((it) => textOf(it).includes('Go on?')));
  await slack.say({ threadTs: question.thread_ts, text: '@skillhand yes' });
  expect((await bot.finished(run)).status).toBe('completed');
  // The one that met the limit, the approval's buttons, and the receipt's last edit.
  expect(slack.calls('chat.update').length - before).toBeLessThanOrEqual(3);
});

describe('while user groups cannot be listed', () => {
  async function coldAndLimited() {
    await bot.local.driver.idle();
    await bot.restart();
    slack.failNext('usergroups.list', FOR_AN_HOUR);
  }

  test('a click works, if no rule names a group', async () => {
    const { channel, ts } = await slack.say({ text: '@skillhand write an entry' });
    const message = await bot.message(runIdOf(channel, ts), 'prompt');
    await coldAndLimited();
    expect((await slack.click({ message, label: 'Decline' })).status).toBe(200);
    expect((await bot.finished(runIdOf(channel, ts))).status).toBe('cancelled');
  });

  test('an approver from a group is told when to try again, and then can', async () => {
    const run = await bot.command('/project run guarded');
    await bot.press(run, 'Approve');
    const click = { message: await bot.message(run, 'prompt'), label: 'Approve', user: 'approver' };
    await coldAndLimited();
    expect((await slack.click(click)).status).toBe(200);
    expect(lastEphemeral()).toContain('3,600');
    slack.clearFaults();
    await slack.click(click);
    expect((await bot.finished(run)).status).toBe('completed');
  });
});

test('calls that can be done without take 20 a minute of a method, and none after a 429', async () => {
  const { client } = new Workspace({ token: slack.botToken, apiUrl: slack.apiUrl });
  expect(Array.from({ length: 25 }, () => client.takeSpare('chat.update')).filter(Boolean)).toHaveLength(20);
  expect(client.takeSpare('auth.test')).toBe(true);
  slack.failNext('auth.test', { retryAfter: 0 });
  await expect(client.auth.test()).rejects.toMatchObject({ name: 'BusyError' });
  expect(client.takeSpare('auth.test')).toBe(false);
});
