import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { startScriptedModel } from '../../bot/workbench/testing/index.ts';
import { dropFile, launchBrowser, openPage, screenshot } from '../support/browser.ts';
import { root, startServer } from '../support/cli.ts';
import { type ProbeFolderOptions, probeFolder } from '../support/probes.ts';

const browser = await launchBrowser();
afterAll(() => browser.close());

/** Runs `skillhand dev`, on the probe skills or else on the shipped ones alone, and opens its page. */
async function openPlayground(options?: ProbeFolderOptions, env = {}) {
  const folder = probeFolder(options);
  const own = options ? { ...folder.env, SKILLHAND_DIR: folder.dir } : {};
  const server = await startServer('dev', { ...own, ...env, SKILLHAND_DATA_DIR: join(folder.dir, 'data') });
  onTestFinished(() => server.stop().then(folder.remove));
  const page = await openPage(browser, server.url);
  page.setDefaultTimeout(90_000);
  return { page, folder, thread: page.getByRole('region', { name: 'Thread' }) };
}

test('a newcomer drops in a sales table, asks for a chart, and gets it with a receipt, with no model', async () => {
  const { page, thread } = await openPlayground();
  await page.getByRole('button', { name: 'Chart a sales table' }).waitFor();
  await screenshot(page, 'welcome');
  await dropFile(
    page.getByRole('region', { name: '#general' }),
    'sales.csv',
    readFileSync(join(root, 'samples/sales.csv')),
  );
  await page.getByRole('textbox', { name: 'Message #general' }).fill('chart revenue by region');
  await page.keyboard.press('Enter');

  await thread.getByText('No model was used').waitFor();
  const chart = thread.getByRole('img', { name: 'revenue-by-region.png' });
  await expect.poll(() => chart.evaluate((image) => image.naturalWidth)).toBeGreaterThan(1_000);
  expect(await thread.innerText()).toMatch(/Completed[\s\S]*data\.data_chart/);
  expect(await thread.innerText()).toContain('East is highest');
  await page.setViewportSize({ width: 1_360, height: 1_040 });
  await screenshot(page, 'chart');

  await thread.getByRole('button', { name: 'Inspect run' }).first().click();
  await page.getByRole('region', { name: 'Why this skill' }).getByText('data.data_chart').waitFor();
  await screenshot(page, 'run-panel');
});

test('every suggested first request is answered', async () => {
  const { page, thread } = await openPlayground();
  const answers = {
    'Get to know a table': /^(?=.*Completed).*revenue/s,
    'Resize some photos': /^(?=.*Completed).*\.webp/s,
    'Run a data analysis project': /Completed[\s\S]*\.html/,
    'Write the weekly report': /please confirm/,
    'See what it can do': /data\.data_chart/,
  };
  for (const [label, answer] of Object.entries(answers)) {
    await page.getByRole('button', { name: label }).first().click();
    await expect.poll(() => thread.innerText(), { timeout: 120_000 }).toMatch(answer);
    await screenshot(page, `suggestion-${label.toLowerCase().replaceAll(' ', '-')}`);
    await page.getByRole('button', { name: 'Close' }).first().click();
  }
});

test('a template goes from its form through approval and a failure to a rollback', async () => {
  const release = `
parameters:
  - { name: service, type: string, required: true, description: The service to ship }
  - { name: environment, type: string, enum: [staging, production], default: staging }
steps:
  - { name: migrate, skill: probe.write, input: { service: "{{ service }}" } }
  - { name: deploy, skill: probe.write, needs: [migrate], input: { to: "{{ environment }}" } }
  - { name: verify, skill: probe.read, needs: [deploy], input: { fault: 503 }, on_error: rollback }`;
  const { page, thread, folder } = await openPlayground({ templates: { ship: release } });
  await page.getByRole('textbox').fill('/project run ship');
  await page.keyboard.press('Enter');

  const form = page.getByRole('dialog', { name: 'ship' });
  await form.getByLabel('service').fill('billing');
  await form.getByLabel('environment').selectOption('production');
  await screenshot(page, 'form');
  await form.getByRole('button', { name: 'Start' }).click();

  await thread.getByText('to: "production"').waitFor();
  await screenshot(page, 'approval');
  expect(folder.calls()).toEqual([]);
  await thread.getByRole('button', { name: 'Approve', exact: true }).click();
  await thread.getByText('Undone: migrate, deploy.').waitFor();
  expect(await thread.innerText()).toMatch(/Rolled back[\s\S]*verify failed: It broke with 503/);
  expect(folder.calls().slice(3)).toEqual(['undo deploy', 'undo migrate']);
  await screenshot(page, 'rollback');
});

test('under a colleague’s message, a plan that ends in a note takes one approval, and the App Home lists the note', async () => {
  const model = await startScriptedModel([
    async ({ messages }) => {
      const title = /the \w+ is down/.exec(messages[1].text)[0];
      const calls = [
        ['probe_write', { title }],
        ['slack_send_notification', { to: 'C0OPS', text: 'Filed: {{ steps.write.output.title }}' }],
        ['memory_remember', { text: 'I am on Billing' }],
      ];
      return { calls: calls.map(([skill, input]) => ({ skill, input })) };
    },
    { text: 'Filed it for U0APPROVER, and told C0OPS.' },
  ]);
  onTestFinished(model.close);
  const { page, thread } = await openPlayground({}, { OPENAI_BASE_URL: model.url, SKILLHAND_MODEL: 'scripted' });
  await page.getByRole('button', { name: 'Act as Approver' }).click();
  await page.getByText('Mention Skillhand').click();
  await page.getByRole('textbox', { name: 'Message #general' }).fill('the portal is down');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Act as Member' }).click();
  await page.getByRole('article', { name: 'Message from Approver' }).hover();
  await page.getByRole('button', { name: 'Open thread' }).click();
  await page
    .getByRole('textbox', { name: 'Reply in thread' })
    .fill('@skillhand file this, tell ops, and remember my team');
  await page.keyboard.press('Enter');

  await thread.getByText('title: "the portal is down"').waitFor();
  await screenshot(page, 'plan');
  await thread.getByRole('button', { name: 'Approve', exact: true }).click();
  await thread.getByText('Filed it for Approver, and told #ops.').waitFor();
  expect(await thread.innerText()).toMatch(/Completed[\s\S]*approved by @Member/);
  await page.getByRole('button', { name: 'App Home' }).click();
  await page.getByRole('button', { name: 'Forget' }).waitFor();
  await screenshot(page, 'notes');
});
