import { expect, test } from 'vitest';
import { probeBot } from '../../../support/bot.ts';
import { admin, command, rig } from '../../../support/governed.ts';

const DAY_MS = 86_400_000;

/** A model whose every completion costs 100 tokens, on a clock that starts at noon. */
async function botWith(limits: object, model = () => ({ text: 'Here you are.' })) {
  const rigged = rig(({ model: real }) => ({
    model: real && {
      ...real,
      complete: async (prompt) => ({ ...(await real.complete(prompt)), tokens: { prompt: 90, completion: 10 } }),
    },
  }));
  rigged.aheadMs = DAY_MS * 1.5 - (Date.now() % DAY_MS);
  const bot = await probeBot({ adapt: rigged.adapt, config: { limits }, model });
  const ask = async (text: string, user = 'member') => bot.finished((await bot.ask(text, { user })).run);
  return { bot, ask, rigged, modelCalls: () => bot.model?.requests.length };
}

test('a request past the rate limit reaches no model, and holds back neither others nor administration', async () => {
  const { bot, ask, rigged, modelCalls } = await botWith({ requests_per_minute: 2 });
  const views = await Promise.all([1, 2, 3, 4].map(() => ask('hello', 'admin')));
  expect(views.filter(({ reply }) => /limit of 2 requests a minute.*again in \d+ s/.test(reply))).toHaveLength(2);
  expect(modelCalls()).toBe(2);
  expect((await ask('hello')).status).toBe('completed');
  expect((await admin(bot, 'rights')).status).toBe('completed');
  rigged.aheadMs += 61_000;
  expect((await ask('hello', 'admin')).status).toBe('completed');
});

test("planning and summaries share a person's budget and the workspace's, which start again each day", async () => {
  const { bot, ask, rigged, modelCalls } = await botWith({ user_tokens_per_day: 200, workspace_tokens_per_day: 300 });
  const summarize = (user: string) => command(bot, '/skill run text.summarize text=words', user);
  await ask('hello');
  expect((await summarize('member')).status).toBe('completed');
  expect((await summarize('member')).reply).toMatch(/your budget of 200 tokens a day is spent/);
  const byKeywords = await ask('read the gauge');
  expect(byKeywords).toMatchObject({
    status: 'completed',
    reply: expect.stringMatching(/No model was used.*your budget/),
  });

  expect((await ask('hello', 'approver')).reply).toMatch(/Here you are/);
  expect((await ask('hello', 'approver')).reply).toMatch(/the workspace's budget of 300/);
  expect(modelCalls()).toBe(3);
  rigged.aheadMs += DAY_MS;
  expect((await ask('hello')).reply).toMatch(/Here you are/);
});

test('the budget is checked between the completions of one round', async () => {
  const { ask, modelCalls } = await botWith({ user_tokens_per_day: 100 }, () => ({
    calls: [{ skill: 'no_such_tool' }],
  }));
  expect((await ask('hello')).reply).toMatch(/your budget/);
  expect(modelCalls()).toBe(1);
});
