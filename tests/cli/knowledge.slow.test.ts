import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { probeBot } from '../support/bot.ts';
import { cli } from '../support/cli.ts';
import { startEmbeddings } from '../support/embeddings.ts';
import { probeFolder } from '../support/probes.ts';

const config = { skills: ['knowledge.*'] };
const files = {
  'hr/leave.md': 'Everyone has 25 days of annual leave.',
  'hr/money/refunds.txt': 'Refunds take five working days.',
  'hr/.git/notes.md': 'Hidden.',
  'hr/logo.png': 'x',
};

test('a folder joins a channel of a running bot, unannounced, and is refreshed and undone file by file', async () => {
  const bot = await probeBot({ config, files });
  const folder = join(bot.folder.dir, 'hr');
  copyFileSync('tests/skills/docs/fixtures/travel.docx', join(folder, 'travel.docx'));
  const add = (...args: string[]) => cli(['knowledge', 'add', ...args, '--json'], bot.env);
  const found = async (query: string) =>
    (await bot.outcome(await bot.command(`/skill run knowledge.search_knowledge query=${query}`, { channel: 'C0OPS' })))
      .output.passages[0];

  const first = await add(folder, '--channel', 'C0OPS');
  expect(first).toMatchObject({ status: 0, stderr: expect.stringContaining('logo.png') });
  expect(first.json().documents.map(({ title }) => title)).toEqual([
    'hr/leave.md',
    'hr/money/refunds.txt',
    'hr/travel.docx',
  ]);
  expect(bot.slack.workspace.messages).toEqual([]);
  expect((await bot.run('knowledge.list_documents')).output.total).toBe(0);

  bot.folder.write('hr/leave.md', 'Everyone has 30 days of annual leave.');
  bot.folder.write('hr/broken.docx', 'This is no Word file.');
  const second = await add(folder, '--channel', 'C0OPS');
  const { documents } = second.json();
  expect(second.status).toBe(1);
  expect(documents.map(({ status }) => status)).toEqual(['failed', 'replaced', 'unchanged', 'unchanged']);
  expect(await found('leave')).toMatchObject({ source: 'hr/leave.md', text: expect.stringContaining('30 days') });

  expect((await cli(['project', 'undo', documents[1].run, '--yes'], bot.env)).status).toBe(0);
  expect((await found('leave')).text).toContain('25 days');
  expect(await add(folder, '--channel', '#ops')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("channel's id"),
  });
});

test('documents that were stored without vectors gain them, once for each model', async () => {
  const embeddings = await startEmbeddings();
  const { dir, env: settings, remove } = probeFolder({ config, files });
  onTestFinished(() => embeddings.close().then(remove));
  const env = { ...settings, SKILLHAND_DIR: dir, SKILLHAND_DATA_DIR: join(dir, 'data') };
  const search = async (model: string) => {
    const args = ['skill', 'run', 'knowledge.search_knowledge', '--input', '{"query":"vacation"}', '--json'];
    return (await cli(args, { ...env, ...embeddings.env, SKILLHAND_EMBEDDINGS_MODEL: model })).json().data;
  };
  const timesEmbedded = () => embeddings.texts.filter((text) => text.includes('annual leave')).length;

  expect((await cli(['knowledge', 'add', join(dir, 'hr')], env)).stdout).toContain('by its words only');
  for (const [model, times] of [
    ['one', 1],
    ['one', 1],
    ['another', 2],
  ] as const) {
    expect(await search(model)).toMatchObject({ method: 'hybrid', passages: [{ source: 'hr/leave.md' }] });
    expect(timesEmbedded()).toBe(times);
  }
});
