import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { steer } from '../../../bot/engine/steer/steer.ts';
import { emptyHead } from '../../../bot/store/journal/chain.ts';
import { putItem } from '../../store/journal/test-journal.ts';
import { sharedProbeBot } from '../../support/bot.ts';
import { bundledCli } from '../../support/bundled-cli.ts';
import { cli, spawnCli } from '../../support/cli.ts';

await bundledCli();

const bot = await sharedProbeBot();
const { engine } = bot.local;
const run = (...args: string[]) => cli(args, bot.env);
const pathOf = (name: string) => join(bot.folder.dir, name);
const first = (await bot.finished((await bot.ask('ping zebra.example')).run)).id;
const second = (await bot.finished((await bot.ask('read the gauge', { user: 'approver' })).run)).id;
await steer(engine, second, 'U0APPROVER', { do: 'rate', helpful: false });

test('search pages and exports, show reads as text, and feedback prints cases', async () => {
  const page = await run('audit', 'search', '--limit', '1');
  expect(page.stdout).toMatch(new RegExp(`^${second}.*\\n +Asked +read the gauge\\n +Chosen +by keywords`));
  const after = /--after '(.*)'/.exec(page.stderr)?.[1] ?? '';
  expect((await run('audit', 'search', '--export', '--after', after)).json().id).toBe(first);
  expect((await run('audit', 'search', '--outcome', 'fine')).status).toBe(2);
  expect((await run('audit', 'show', first)).stdout).toMatch(/step_returned +\w+: 200 It worked\./);
  expect((await run('audit', 'feedback')).json()).toMatchObject({ text: 'read the gauge', skills: ['probe.read'] });
});

test('an export verifies however its lines end, and not once it is cut off or emptied', async () => {
  const lines = (await run('audit', 'export')).stdout.trimEnd().split('\n');
  const verify = (content: string) => {
    writeFileSync(pathOf('export.jsonl'), content);
    return run('audit', 'verify', '--file', pathOf('export.jsonl'));
  };
  const last = JSON.parse(lines.at(-1) ?? '');
  expect(await verify(`\uFEFF${lines.join('\r\n')}\r\n\r\n`)).toMatchObject({ status: 0 });
  expect(await verify(lines.slice(0, -1).join('\n'))).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`Run ${last.run}, event ${last.seq}: The export is cut off`),
  });
  expect((await verify('')).status).toBe(1);
  expect((await run('audit', 'verify', '--file', pathOf('absent'))).status).toBe(2);
});

test('an export ends quietly when its reader leaves', async () => {
  const child = spawnCli(['audit', 'export'], bot.env);
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
});

test('a person is exported, and erased only once that is confirmed; the store verifies until it is edited', async () => {
  expect((await run('user', 'export', 'U0MEMBER', '--out', pathOf('out'))).status).toBe(0);
  expect(readdirSync(pathOf('out'))).toEqual(['U0MEMBER-1.zip']);
  expect((await run('user', 'erase', 'member', '--yes')).status).toBe(2);
  expect((await run('user', 'erase', 'U0MEMBER')).status).toBe(3);
  expect(await bot.view(first)).toBeDefined();
  expect((await run('user', 'erase', 'U0MEMBER', '--yes')).stdout).toContain('1 run and 1 file');
  expect((await run('audit', 'retention', '--days', '1', '--yes')).stdout).toContain('0 runs');
  expect((await run('audit', 'verify')).status).toBe(0);

  const [requested] = await engine.journal.read(emptyHead(second));
  await putItem(engine.journal, await engine.journal.pack(second, 0, [{ ...requested, body: null }]));
  const { status, json } = await run('audit', 'verify', '--json');
  expect([status, json()]).toMatchObject([1, { ok: false, breaks: [{ run: second, seq: 0 }] }]);
});
