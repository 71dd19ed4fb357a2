import { expect, test } from 'vitest';
import { COMMAND_LINE } from '../../bot/operations/actor.ts';
import { frontDoor } from '../../bot/operations/front-door.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

const answer = (prompt_tokens: number) => ({
  body: { choices: [{ message: { content: 'Done.' } }], usage: { prompt_tokens, completion_tokens: 100 } },
});
const bot = await sharedProbeBot({
  config: { prices: { input_per_million: 2, output_per_million: 10 } },
  model: [answer(50_000), answer(30_000), answer(20_000)],
});
const { slack } = bot;
const { member, admin } = slack.users;

await bot.chat('what is a haiku?');
await bot.chat('what is a sonnet?', { user: 'admin' });
await bot.run('text.summarize', { text: 'A long text.' });
await bot.local.driver.idle();

const spending = (since = '2000-01-01') => frontDoor(bot.local.engine).as(COMMAND_LINE).spending(since);

test('planning and summaries add up by person, channel and day, at the prices that are set', async () => {
  const { total, by_user, by_channel, by_day } = await spending();
  expect(total).toEqual({ requests: 3, prompt_tokens: 100_000, completion_tokens: 300, cost: 0.203 });
  expect(Object.keys(by_user)).toEqual([member.id, admin.id, 'operator']);
  expect(by_user[member.id]).toEqual({ requests: 1, prompt_tokens: 50_000, completion_tokens: 100, cost: 0.101 });
  expect(by_channel).toMatchObject({ C0GENERAL: { requests: 2, prompt_tokens: 80_000 }, cli: { requests: 1 } });
  expect(Object.values(by_day).reduce((sum, day) => sum + day.requests, 0)).toBe(3);
  expect((await spending('2999-01-01')).total).toMatchObject({ requests: 0, cost: 0 });
});

test('an admin sees it by command and in the App Home, and a member in neither', async () => {
  const seenBy = async (user: string) => {
    const { body } = await slack.command({ user, command: '/skill', text: 'usage since=7d' });
    await slack.openHome(user);
    return [textOf(body), textOf({ blocks: slack.home(user)?.blocks })];
  };
  for (const text of await seenBy('admin')) expect(text).toContain('3 requests · 100,300 tokens · cost 0.203');
  const [reply, home] = await seenBy('member');
  expect(reply).toContain('Only an admin');
  expect(home).not.toContain('tokens');
});

test("erasing a person takes their name from the figures, and leaves the bill's total", async () => {
  await bot.run('audit.user_erase', { user: member.id });
  const { total, by_user } = await spending();
  expect(total.prompt_tokens).toBe(100_000);
  expect(by_user).not.toHaveProperty(member.id);
  expect(by_user.erased).toMatchObject({ prompt_tokens: 50_000 });
});
