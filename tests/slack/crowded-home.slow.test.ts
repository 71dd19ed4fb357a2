import { expect, test } from 'vitest';
import { newRunId } from '../../bot/engine/record/request.ts';
import { emptyHead } from '../../bot/store/journal/chain.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { probeBot } from '../support/bot.ts';

test('with 2,000 open approvals that no index knows of, each person sees theirs in the App Home', async () => {
  const bot = await probeBot();
  const { slack } = bot;
  const { journal, state } = bot.local.engine;
  const model = await bot.command('/skill run probe.page team=billing', { channel: 'dm' });
  await bot.local.driver.idle();
  const entries = await journal.read(emptyHead(model));

  const people = Array.from({ length: 10 }, (_, index) => slack.addUser({ name: `person${index}` }));
  const runs = Array.from({ length: 2_000 }, (_, index) => ({
    id: newRunId(),
    user: people[Math.min(index, 9)].id,
  }));
  for (let start = 0; start < runs.length; start += 100) {
    const copies = runs.slice(start, start + 100).map(({ id, user }) => {
      const asTheirs = { user, channel: slack.dm(user).id };
      const events = entries.map(({ type, at, body }) => ({
        type,
        at: Date.parse(at),
        body: type === 'requested' ? { ...body, ...asTheirs } : body,
      }));
      return journal.append(emptyHead(id), events);
    });
    await Promise.all(copies);
  }
  await state.putAll(runs.map(({ id }) => ({ pk: 'open', sk: id, value: { at: Date.now(), length: 1 } })));

  const homeOf = async (user: string) => {
    const before = slack.home(user);
    await slack.openHome(user);
    await expect.poll(() => slack.home(user), { timeout: 60_000 }).not.toBe(before);
    return textOf({ blocks: slack.home(user).blocks });
  };
  expect(await homeOf(people[9].id)).toMatch(/Waiting for you[\s\S]*Up to 19\d\d more/);

  let reads = 0;
  const read = journal.read.bind(journal);
  journal.read = (head) => {
    reads += 1;
    return read(head);
  };
  for (const { id, user } of runs.slice(0, 9)) expect((await homeOf(user)).match(/r[0-9a-f]{16}/g)).toEqual([id]);
  // Slack may send the first, slow event again, which reads a page of approvals each time.
  expect(reads).toBeLessThan(400);
}, 240_000);
