import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, screenshot } from '../support/browser.ts';
import { cli, startServer } from '../support/cli.ts';
import { playgroundClient } from '../support/playground-client.ts';
import { probeFolder } from '../support/probes.ts';

const browser = await launchBrowser();
afterAll(() => browser.close());

test('after kill -9 the workspace is as it was, and its approval works; a damaged one is refused', async () => {
  const folder = probeFolder();
  const env = { ...folder.env, SKILLHAND_DIR: folder.dir, SKILLHAND_DATA_DIR: join(folder.dir, 'data') };
  let server = await startServer('dev', env);
  onTestFinished(() => server.stop().then(folder.remove));
  const before = playgroundClient(server.url);
  const say = (channel: string, text: string, files = {}) => before.act({ type: 'say', channel, text }, files);
  await say('general', 'for later', { 'notes.txt': new Blob(['kept']) });
  await before.threadWith((await say('dm', '/skill run probe.read')).ts, 'answer');
  await before.threadWith((await say('general', '@skillhand /skill run probe.write')).ts, 'prompt');
  const { messages } = await before.snapshot();
  await before.act({ type: 'command', channel: 'general', text: '/skill token' });
  expect(JSON.stringify(await before.snapshot())).toContain('skh_');
  await server.stop('SIGKILL');

  server = await startServer('dev', env);
  const after = await playgroundClient(server.url).snapshot();
  expect(JSON.stringify(after)).not.toContain('skh_');
  const outline = ({ channel, ts, thread_ts, user, files = [] }) => [channel, ts, thread_ts, user, files.length];
  expect(after.messages.map(outline)).toEqual(messages.map(outline));

  const page = await openPage(browser, server.url);
  page.setDefaultTimeout(90_000);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download notes.txt' }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toBe('kept');
  const thread = page.getByRole('region', { name: 'Thread' });
  await page.getByRole('button', { name: /replies/ }).click();
  await screenshot(page, 'restarted');
  await thread.getByRole('button', { name: 'Approve', exact: true }).click();
  await thread.getByText('Completed').waitFor();
  expect(folder.calls()).toEqual(['run read', 'run write']);

  // A run that one person inspects in their DM is not the next person's to see.
  await page.getByRole('button', { name: 'Direct message' }).click();
  await page.getByRole('button', { name: /replies/ }).click();
  await thread.getByRole('button', { name: 'Inspect run' }).first().click();
  await page.getByRole('button', { name: 'Close run' }).waitFor();
  await page.getByRole('button', { name: 'Act as Approver' }).click();
  await page.getByRole('region', { name: '#general' }).waitFor();
  expect(await page.getByRole('button', { name: 'Close run' }).count()).toBe(0);

  await server.stop();
  const records = join(env.SKILLHAND_DATA_DIR, 'playground/messages');
  const damaged = join(records, readdirSync(records)[0] ?? '');
  writeFileSync(damaged, '{"chan');
  const refused = await cli(['dev'], { ...env, PORT: '0' });
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringContaining(`damaged: ${damaged}`)]);
});
