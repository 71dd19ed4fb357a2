import { readFileSync } from 'node:fs';
import { unzipSync, zipSync } from 'fflate';
import { attach, attachFile, type Script, startTestBot, type TestBot, textOf } from 'skillhand/testing';
import { expect, onTestFinished, test } from 'vitest';
import { formIn, serve } from '../../support/loopback-server.ts';

async function startBot(env: Record<string, string> = {}, model?: Script) {
  const bot = await startTestBot({ env, model });
  onTestFinished(() => bot.close());
  return bot;
}

const uploaded = (bot: TestBot, name: string) => String(bot.slack.uploads().findLast((it) => it.name === name)?.bytes);

const NOTES = '# 周报\n- 完成了发票导出\n- 联调卡住了\n- 待办：压测';

test('Chinese notes give a Chinese weekly report, and a damaged screenshot is the first thing said', async () => {
  const bot = await startBot();
  const cut = attach('坏图.png', readFileSync('samples/screenshot-deploy.png').subarray(0, 3000));
  const files = [attach('笔记.md', NOTES), cut, attachFile('samples/screenshot-support.png')];
  const { id } = await bot.chat('生成周报', { files });
  await bot.press(id, '批准');

  expect(textOf(await bot.message(id, 'answer'))).toMatch(/^[^\n]*坏图\.png is damaged/);
  const report = uploaded(bot, '周报.html');
  expect(report).toMatch(/<h1>周报<\/h1>.*坏图\.png.*<h2>已完成.*<h2>受阻<\/h2>\s*<ul><li>联调卡住了.*<h2>截图/s);
  expect(report.match(/<img /g)).toHaveLength(1);
});

test('a CSV is not taken as the notes of a weekly report', async () => {
  const files = [attachFile('samples/sales.csv')];
  const { status, reply } = await (await startBot()).chat('write the weekly report from these notes', { files });
  expect([status, reply]).toEqual(['waiting', expect.stringContaining('cannot take sales.csv')]);
});

test('with a model, the weekly report opens with its summary', async () => {
  const bot = await startBot({}, () => ({ text: '发票导出**已完成**。' }));
  const { id } = await bot.chat('/project run weekly_report', { files: [attach('笔记.md', NOTES)] });
  await bot.press(id, 'Approve');
  await bot.finished(id);
  expect(uploaded(bot, '周报.html')).toMatch(/<p>发票导出<strong>已完成<\/strong>。<\/p>\s*<h2>已完成/);
  expect(JSON.stringify(bot.model?.requests)).toContain('联调卡住了');
});

test('competitor_report charts the prices that a search or links lead to, and says what it could not find', async () => {
  const pages: Record<string, string> = {
    '/acme': '<title>Acme pricing</title><h3>Team</h3><p>$12 per month</p>',
    '/bolt': '<title>Bolt pricing</title><h3>Pro</h3><p>$29/mo</p>',
    '/cove': '<title>Cove pricing</title><p>Contact sales.</p>',
  };
  const web = await serve(({ path }, response) => {
    const results = Object.keys(pages).map((page) => ({ url: web.url + page, title: page }));
    response.writeHead(200, { 'content-type': 'text/html' }).end(pages[path] ?? JSON.stringify({ results }));
  });
  const bot = await startBot({ ALLOWED_PRIVATE_HOSTS: web.host, SEARCH_PROVIDER: 'searxng', SEARCH_URL: web.url });

  const searched = await bot.chat('make a competitor report on help desks');
  expect(searched).toMatchObject({ status: 'completed', reply: expect.stringMatching(/^Found no price .* Cove/) });
  expect(web.received[0]?.path).toContain('q=help+desks+pricing');
  expect(JSON.stringify(searched.steps)).toContain(
    '"values":[{"plan":"Bolt Pro","price":29},{"plan":"Acme Team","price":12}]',
  );
  expect(uploaded(bot, 'competitor-report.html')).toMatch(
    /no price .* Cove.*<img .*\$29\/mo.*<a href="http:[^"]+\/acme"/s,
  );

  const linked = await bot.chat(`生成客服软件的竞品分析报告：${web.url}/acme ${web.url}/bolt`);
  expect(linked).toMatchObject({ status: 'completed', steps: { search: { status: 'skipped' } } });
  expect(uploaded(bot, '竞品分析报告.html')).toMatch(/<h2>价格对比<\/h2>\s*<figure>.*<h2>来源/s);
});

test('without a provider, a search says what to set', async () => {
  const { status, reply } = await (await startBot()).run('competitor_report', { topic: 'help desks' });
  expect([status, reply]).toEqual(['failed', expect.stringContaining('SEARCH_PROVIDER')]);
});

test('a zip of photos is compressed, and uploaded once that is approved', async () => {
  const endpoint = await serve((_, response) => response.writeHead(201).end());
  const bot = await startBot({ ALLOWED_PRIVATE_HOSTS: endpoint.host }, [
    { calls: [{ skill: 'image_batch_process', input: { zip: true } }] },
    { calls: [{ skill: 'http_request', input: { method: 'POST', url: endpoint.url, files: ['images.zip'] } }] },
    { text: 'Uploaded.' },
  ]);
  const photos = {
    'a.jpg': readFileSync('samples/photo-hills.jpg'),
    'b.jpg': readFileSync('samples/photo-sunset.jpg'),
  };
  const files = [attach('photos.zip', zipSync(photos))];
  const { id } = await bot.chat(`compress the photos in this zip and upload them to ${endpoint.url}`, { files });
  expect(endpoint.received).toEqual([]);
  await bot.press(id, 'Approve');
  expect((await bot.finished(id)).status).toBe('completed');

  const [[[, name, , bytes]]] = await Promise.all(endpoint.received.map(formIn));
  const sent = unzipSync(bytes as Buffer);
  expect([name, Object.keys(sent)]).toEqual(['images.zip', ['a.jpg', 'b.jpg']]);
  for (const [path, photo] of Object.entries(photos)) expect(sent[path].length).toBeLessThan(photo.length);
});
