import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage, screenshot } from '../../support/browser.ts';
import { cli, startServer } from '../../support/cli.ts';
import { probeFolder } from '../../support/probes.ts';
import { review, unrulyServer } from './servers.ts';

test('a server that is imported while the playground runs is called, approved, undone and audited', async () => {
  const taking = (name: string) => ({ type: 'object', properties: { [name]: { type: 'string' } }, required: [name] });
  const opened = { content: [{ type: 'text', text: 'Opened T-7.' }], structuredContent: { id: 'T-7' } };
  const tracker = await unrulyServer({
    open_ticket: { inputSchema: taking('title'), act: () => opened },
    close_ticket: { inputSchema: taking('id') },
  });
  const folder = probeFolder();
  const env = { ...folder.env, SKILLHAND_DIR: folder.dir };
  const [dev, browser] = await Promise.all([startServer('dev', env), launchBrowser()]);
  onTestFinished(() => Promise.all([dev.stop(), tracker.close(), browser.close()]).then(folder.remove));
  const page = await openPage(browser, dev.url);
  const thread = page.getByRole('region', { name: 'Thread' });

  await cli(['skill', 'import', '--mcp', tracker.url, '--domain', 'tracker'], env);
  review(folder.dir, 'tracker', {
    'tools.open_ticket.undo': { tool: 'close_ticket', input: { id: '{{ output.result.id }}' } },
  });
  await expect
    .poll(async () => (await cli(['skill', 'show', 'tracker.open_ticket'], env)).stdout, { timeout: 60_000 })
    .toMatch(/ reversible/);

  await page.getByRole('textbox').fill('/skill run tracker.open_ticket title=Printer');
  await page.keyboard.press('Enter');
  await thread.getByRole('button', { name: 'Approve', exact: true }).click();
  await thread.getByText('Opened T-7.').waitFor();
  await page.getByRole('button', { name: 'Undo', exact: true }).first().click();
  await thread.getByText('close_ticket').waitFor();
  await thread.getByText(/id: "?T-7/).waitFor();
  await thread.getByRole('button', { name: 'Approve', exact: true }).click();
  await thread.getByText('Undone: open_ticket.').waitFor();
  await screenshot(page, 'mcp');

  expect(tracker.calls).toMatchObject([
    { arguments: { title: 'Printer' } },
    { name: 'close_ticket', arguments: { id: 'T-7' } },
  ]);
  const [run] = /\br[0-9a-f]{16}\b/.exec(await thread.innerText()) ?? [];
  expect((await cli(['audit', 'show', run], env)).stdout).toMatch(/approved[\s\S]*undo/i);
});
