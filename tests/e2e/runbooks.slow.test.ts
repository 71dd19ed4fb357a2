import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { readSettings } from '../../bot/homes/local/settings.ts';
import { dev } from '../../bot/workbench/dev.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { launchBrowser, openPage, screenshot } from '../support/browser.ts';
import { probeFolder } from '../support/probes.ts';

const browser = await launchBrowser();
afterAll(() => browser.close());

/** The playground of a bot with no skill or template of its own for these, on a clock that a test can put forward. */
async function openPlayground() {
  const folder = probeFolder();
  const clock = { aheadMs: 0 };
  const env = {
    ...folder.env,
    PATH: process.env.PATH,
    SKILLHAND_DIR: folder.dir,
    SKILLHAND_DATA_DIR: join(folder.dir, 'data'),
    SKILLHAND_EMBEDDINGS: 'off',
  };
  const start = (port: string) =>
    dev({
      settings: readSettings({ ...env, PORT: port }),
      log: pino({ level: 'silent' }),
      adapt: (parts) => ({ ...parts, now: () => Date.now() + clock.aheadMs }),
    });
  const world = { clock, serving: await start('0') };
  onTestFinished(() => world.serving.close().then(folder.remove));
  const page = await openPage(browser, world.serving.url, { viewport: { width: 1_360, height: 1_000 } });
  page.setDefaultTimeout(60_000);
  const thread = page.getByRole('region', { name: 'Thread' });
  const actAs = (name: string) => page.getByRole('button', { name: `Act as ${name}` }).click();
  const press = (name: string) => thread.getByRole('button', { name, exact: true }).click();
  const node = (step: string, status: string) =>
    page.locator(`.node[data-step="${step}"][data-status="${status}"]`).waitFor();
  async function restart() {
    await world.serving.close();
    world.serving = await start(new URL(world.serving.url).port);
  }
  function pass(minutes: number) {
    const { slack, bot } = world.serving;
    clock.aheadMs += minutes * 60_000;
    bot.driver.wake(
      slack.workspace.messages.findLast(({ metadata }) => metadata?.event_payload.run)?.metadata.event_payload.run,
    );
  }
  return { world, page, thread, actAs, press, node, restart, pass };
}

test('an incident opens a channel, asks on-call, escalates when they do not answer, and posts its updates in one thread', async () => {
  const { world, page, thread, actAs, press, node, pass } = await openPlayground();
  await page.getByRole('heading', { name: 'Templates' }).click();
  await page.getByRole('button', { name: 'incident', exact: true }).click();
  await page.locator('.node[data-step="escalate"]').waitFor();
  await screenshot(page, 'template');
  await page.getByRole('button', { name: 'Run it here' }).click();
  const form = page.getByRole('dialog', { name: 'incident' });
  await form.getByLabel('service').fill('checkout');
  await form.getByLabel('summary').fill('Cards fail <!channel>');
  await form.getByRole('button', { name: 'Start' }).click();
  await press('Approve');

  await thread.getByText('You are on call for').waitFor();
  await thread.getByRole('button', { name: 'Inspect run' }).first().click();
  await node('page', 'waiting');
  await press('I am on it');
  await thread.getByText('Only those whom this question was put to').waitFor();
  pass(6);
  await node('page', 'skipped');
  await node('escalate', 'waiting');
  await screenshot(page, 'incident');

  await actAs('Admin');
  await press('I am on it');
  await press('It is resolved');
  await thread.getByText('What fixed it?').waitFor();
  await thread.getByRole('textbox').fill('Rolled back the gateway');
  await page.keyboard.press('Enter');
  await thread.getByText('Its story is in').waitFor();
  await node('headline', 'completed');

  const { slack } = world.serving;
  const channel = slack.workspace.channels.find(({ name }) => name.startsWith('inc-'));
  expect(channel?.members).toEqual(expect.arrayContaining(['U0MEMBER', 'U0APPROVER', 'U0ADMIN']));
  const [first, ...updates] = slack.workspace.messages.filter((it) => it.channel === channel?.id && it.blocks);
  expect(first?.text).toContain('*Resolved: SEV2 in checkout:* Cards fail &lt;!channel&gt;');
  expect(updates.map(({ thread_ts, text }) => [thread_ts, text])).toEqual([
    [first?.ts, 'No answer from <@U0APPROVER>. Paging <@U0ADMIN>.'],
    [first?.ts, '<@U0ADMIN> is leading this.'],
    [first?.ts, ':white_check_mark: *Resolved* by <@U0ADMIN>: Rolled back the gateway'],
  ]);
  await page.getByRole('button', { name: channel?.name }).click();
  await page.getByText('3 replies').click();
  await thread.getByText('is leading this').waitFor();
  await screenshot(page, 'incident-channel');
});

test('access is granted only through its template, once a second person approves, and ends on time after a restart and a deactivation', async () => {
  const { world, page, thread, actAs, press, node, restart, pass } = await openPlayground();
  await page.getByRole('textbox').fill('/skill run access.grant user=U0MEMBER role=db-admin reason=x minutes=5');
  await page.keyboard.press('Enter');
  await thread.getByText('access.grant runs only as a step of temporary_access').waitFor();
  await page.getByRole('button', { name: 'Close thread' }).click();

  await page
    .getByRole('textbox')
    .fill('/project run temporary_access role=db-admin reason="A locked table" minutes=30');
  await page.keyboard.press('Enter');
  await press('Approve');
  await thread.getByText('needs your approval').waitFor();
  await press('Approve');
  await thread.getByText('someone other than its requester').waitFor();
  await actAs('Approver');
  await thread.getByRole('button', { name: 'Inspect run' }).first().click();
  await node('grant', 'waiting');
  await press('Approve');
  await node('grant', 'completed');
  await node('hold', 'running');
  await screenshot(page, 'temporary-access');

  await restart();
  const { slack, bot } = world.serving;
  slack.users.member.deleted = true;
  expect((await bot.engine.directory.person('U0MEMBER')).kind).toBe('deactivated');
  pass(29);
  await bot.driver.idle();
  expect(slack.workspace.messages.map(textOf).join()).not.toContain('no longer has it');
  pass(1);
  await thread.getByText('and no longer has it').waitFor();
  await node('revoke', 'completed');
});

test('the suggested runbooks start, and go on to the person whom they need', async () => {
  const { page, thread, press } = await openPlayground();
  await page.getByRole('button', { name: 'Ask for temporary access' }).first().click();
  await press('Approve');
  await thread.getByText('needs your approval').waitFor();
  await page.getByRole('button', { name: 'Close thread' }).click();
  await page.getByRole('button', { name: 'Declare an incident' }).first().click();
  await press('Approve');
  await thread.getByText('You are on call for').waitFor();
});
