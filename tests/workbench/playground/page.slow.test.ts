import { readFile } from 'node:fs/promises';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { dropFile, launchBrowser, openPage, screenshot } from '../../support/browser.ts';
import { startWithStandInBot } from './stand-in-bot.ts';

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

test('a dropped file and a sentence bring an answer in a thread that opens by itself, with a run to inspect', async () => {
  const { url } = await startWithStandInBot();
  const page = await openPage(browser, url);
  await page.getByRole('button', { name: 'Chart a spreadsheet' }).waitFor();
  await screenshot(page, 'playground-welcome');

  const csv = 'region,revenue\n华东,700\nSouth,950';
  await dropFile(page.getByRole('region', { name: '#general' }), '销售.csv', csv);
  await page.getByRole('textbox', { name: 'Message #general' }).fill('chart revenue by region');
  await page.keyboard.press('Enter');

  const thread = page.getByRole('region', { name: 'Thread' });
  const picture = thread.getByRole('img', { name: 'chart.png' });
  await expect
    .poll(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth), { timeout: 30_000 })
    .toBe(800);
  expect(await thread.getByRole('cell').allInnerTexts()).toEqual(['华东', '700', 'South', '950']);
  await screenshot(page, 'playground-thread');

  const [download] = await Promise.all([
    page.waitForEvent('download'),
    thread.getByRole('link', { name: 'Download 销售.csv' }).click(),
  ]);
  expect(await readFile(await download.path(), 'utf8')).toBe(csv);

  await picture.click();
  await page.getByRole('dialog', { name: 'chart.png' }).waitFor();
  await page.keyboard.press('Escape');

  await thread.getByRole('button', { name: 'Inspect run' }).click();
  expect(await page.getByRole('region', { name: 'Why this skill' }).innerText()).toMatch(
    /data\.data_chart\s+CHOSEN\s+0\.91/,
  );
  const steps = page.getByRole('region', { name: 'Steps' });
  await steps.getByText('chart', { exact: true }).click();
  expect(await steps.innerText()).toContain('"group_by": "region"');
  await screenshot(page, 'playground-run');
  await page.emulateMedia({ colorScheme: 'dark' });
  await screenshot(page, 'playground-dark');
});

test('a command opens a form that shows errors and takes a file, and another user approves the result', async () => {
  const { url } = await startWithStandInBot();
  const page = await openPage(browser, url);
  await page.getByRole('textbox').fill('/pro');
  expect(await page.getByRole('list', { name: 'Commands' }).innerText()).toContain('Start and steer projects');
  await page.keyboard.press('Tab');
  await page.keyboard.type('run');
  await page.keyboard.press('Enter');

  const form = page.getByRole('dialog', { name: 'Run a template' });
  await form.getByLabel('Service').fill('nothing');
  await form.getByRole('button', { name: 'Run' }).click();
  await form.getByText('Please complete this required field.').waitFor();
  await form.getByLabel('Table').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('v2') });
  await form.getByLabel('Environment').selectOption('production');
  await form.getByRole('button', { name: 'Run' }).click();
  await form.getByText('No such service.').waitFor();
  await screenshot(page, 'playground-form');
  await form.getByLabel('Service').fill('billing');
  await form.getByRole('button', { name: 'Run' }).click();
  await page.getByText('Deploy billing to production with v2').waitFor();

  await page.getByRole('textbox').fill('/project list');
  await page.keyboard.press('Enter');
  await page.getByText('Only visible to you').waitFor();
  await page.getByRole('textbox').fill('/');
  await screenshot(page, 'playground-approval');

  await page.getByRole('button', { name: 'Act as Approver' }).click();
  await page.getByRole('button', { name: 'leadership' }).waitFor();
  expect(await page.getByText('No projects yet.').count()).toBe(0);
  await page.getByRole('button', { name: 'Approve', exact: true }).click();
  await page.getByRole('button', { name: 'Yes' }).click();
  await page.getByText('Approved by @Approver').waitFor();
});

test('suggestions, shortcuts, the mention toggle and the App Home all reach the bot through Slack', async () => {
  const { slack, url } = await startWithStandInBot();
  const page = await openPage(browser, url);
  await page.getByRole('button', { name: 'Chart a spreadsheet' }).click();
  await page.getByText('Read 3 rows.').waitFor();
  await page.getByRole('button', { name: 'ops' }).click();
  await page.getByLabel('Mention Skillhand').uncheck();
  await page.getByRole('textbox').fill('disk is full');
  await page.keyboard.press('Enter');

  await page.getByRole('button', { name: 'Run a template' }).click();
  await page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click();
  await slack.waitFor(() => !slack.modal());
  expect(slack.messages('ops').map(({ text }) => text)).toEqual(['disk is full']);

  await page.getByRole('button', { name: 'App Home' }).click();
  await page.getByText('Skills for @Member').waitFor();
});

test('markup in messages, blocks and file names stays text', async () => {
  const { slack, client, url } = await startWithStandInBot();
  const markup = '<img src=x onerror=alert(1)>';
  await slack.say({
    text: `${markup} at 10:30:15 :unknown_name:`,
    files: [{ name: `${markup}.svg`, content: '<svg onload="alert(1)"/>' }],
  });
  await client.chat.postMessage({
    channel: 'general',
    blocks: [
      { type: 'markdown', text: `${markup}\n\n[one](javascript:alert(1))` },
      { type: 'section', text: { type: 'mrkdwn', text: '<javascript:alert(1)|two>' } },
      { type: 'rich_text', elements: [{ type: 'rich_text_section', elements: [{ type: 'text', text: markup }] }] },
    ],
  });
  const log = (await openPage(browser, url)).getByRole('log');
  await log.getByText('two').waitFor();
  expect(await log.innerText()).toContain('at 10:30:15 :unknown_name:');
  expect((await log.innerText()).split(markup)).toHaveLength(5);
  expect(await log.locator('img:not(.avatar), a[href^="javascript"]').count()).toBe(0);
});
