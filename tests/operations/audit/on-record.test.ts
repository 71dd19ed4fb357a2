import { expect, test } from 'vitest';
import { parseSearch } from '../../../bot/operations/audit/search-filter.ts';
import { operatorOf } from '../../../bot/operations/operator.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../../support/bot.ts';
import { admin, command } from '../../support/governed.ts';

const bot = await sharedProbeBot({
  config: { allowed_skills: ['probe.*'] },
  templates: {
    broken: 'steps: [{ name: deploy, skill: probe.read, input: { fault: "500" } }]',
    slow: 'steps: [{ name: rest, sleep: 1h }]',
  },
});
const { slack } = bot;
const slash = async (command: string, text: string, user: string) =>
  textOf((await slack.command({ command, text, user })).body);

async function found(typed: object) {
  await bot.local.driver.idle();
  return (await operatorOf(bot.local.engine).search(parseSearch(typed, Date.now()), 10)).items;
}

test('a refused click is on record once, with who tried what, and changes nothing', async () => {
  const run = await bot.command('/skill run probe.page team=billing');
  for (const user of ['approver', 'approver', 'guest']) await bot.press(run, 'Approve', user);
  await slash('/project', `cancel ${run}`, 'approver');
  const [record] = await found({ involving: 'U0GUEST', outcome: 'refused' });
  expect(record).toMatchObject({ id: run, status: 'waiting' });
  expect(record.decisions).toMatchObject([
    { by: 'U0APPROVER', decision: 'refused', tried: 'approve', reason: 'Only the person who asked can decide this.' },
    { by: 'U0GUEST', decision: 'refused', tried: 'approve' },
    { by: 'U0APPROVER', decision: 'refused', tried: 'cancel' },
  ]);
  await bot.press(run, 'Decline');
  expect((await found({ involving: 'U0GUEST' }))[0].decisions.slice(3)).toMatchObject([{ decision: 'declined' }]);
});

test("a guest's command is on record in its words, less any secret", async () => {
  await command(bot, '/skill run probe.unlock password=hunter2', 'guest');
  expect(await found({ user: 'U0GUEST' })).toMatchObject([{ asked: '/skill run probe.unlock password=(hidden)' }]);
});

test('a skip and a cancel that answer no prompt say who and what', async () => {
  const { id: failed } = await command(bot, '/project run broken');
  await slash('/project', `skip ${failed} deploy`, 'admin');
  const sleeping = await bot.command('/project run slow');
  await bot.local.driver.idle();
  await slash('/project', `cancel ${sleeping}`, 'admin');
  await bot.local.driver.idle();
  expect(await slash('/skill', 'audit involving=U0ADMIN', 'admin')).toMatch(
    /cancelled by U0ADMIN[\s\S]*skip by U0ADMIN at \S+ \(deploy\)/,
  );
});

test('an export from Slack is on record with its filter and its runs, and can be revoked', async () => {
  const [{ id }] = await found({ user: 'U0GUEST' });
  await slash('/skill', 'audit export user=U0GUEST', 'approver');
  expect(await found({ user: 'U0APPROVER' })).toMatchObject([
    { status: 'completed', calls: [{ input: { search: 'user=U0GUEST', runs: [id] } }] },
  ]);

  await admin(bot, 'revoke U0APPROVER audit.search_export');
  expect(await slash('/skill', 'audit export', 'approver')).toContain('not allowed for you');
  expect(slack.uploads().map(({ name }) => name)).toEqual(['audit.jsonl']);
});
