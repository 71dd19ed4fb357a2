import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { attach } from 'skillhand/testing';
import { afterAll, describe, expect, test } from 'vitest';
import { sharedProbeBot } from '../../support/bot.ts';
import { startEmbeddings } from '../../support/embeddings.ts';

const HANDBOOK = `## Refunds
Refunds take five working days.
## Time off
Everyone has 25 days of annual leave.
## Keys
${'This paragraph goes on for a while before it comes to the point. '.repeat(12)}The spare badge is in drawer nine.`;

const embeddings = await startEmbeddings();
afterAll(embeddings.close);
const bot = await sharedProbeBot({
  env: embeddings.env,
  config: { skills: ['knowledge.*'], outsiders: ['U0GUEST'], channels: { C0PRIVATE: { share_knowledge: true } } },
});

let channels = 0;
const newChannel = () => {
  const { member, approver, bot: self } = bot.slack.users;
  return bot.slack.workspace.addChannel({
    id: `C0NEW${++channels}`,
    name: `new${channels}`,
    members: [member, approver, self],
  }).id;
};
const approved = async (run: string, user?: string) => {
  await bot.press(run, 'Approve', user);
  return bot.outcome(run);
};
const add = async (name: string, text: string, place: { channel: string; user?: string }) =>
  approved(
    (await bot.chat('skill run knowledge.add_document', { ...place, files: [attach(name, text)] })).id,
    place.user,
  );
const call = async (line: string, place: object) =>
  bot.outcome(await bot.command(`/skill run knowledge.${line}`, place));
const search = (query: string, place: object) => call(`search_knowledge query="${query}"`, place);
const found = async (query: string, place: object) =>
  (await search(query, place)).output.passages.map(({ text }) => text);
const undo = async (run: string, channel: string) => approved(await bot.command(`/project undo ${run}`, { channel }));

describe('with a handbook', () => {
  const place = { channel: 'C0OPS' };

  test('passages are found by meaning and across languages, and are embedded only once', async () => {
    await add('handbook.md', HANDBOOK, place);
    for (const query of ['vacation', '年假有多少？']) {
      const { output, reply } = await search(query, place);
      expect(output).toMatchObject({ method: 'hybrid', match: 'good' });
      expect(reply).toContain('From "handbook.md", Time off:\nEveryone has 25 days');
    }
    await add('handbook.md', HANDBOOK, place);
    expect(embeddings.texts.filter((text) => text.includes('annual leave'))).toHaveLength(1);
  });

  test('an answer is whole, in its words and in its table', async () => {
    const { id } = await bot.chat('search the knowledge base for spare badge', place);
    const { blocks } = await bot.message(id, 'answer');
    for (const kind of ['section', 'table']) {
      expect(JSON.stringify(blocks.find(({ type }) => type === kind))).toContain('The spare badge is in drawer nine.');
    }
  });

  test.each([
    [false, 'Searched 1 document.'],
    [true, 'Searched 1 document by words only, as no embedder is available.'],
  ])('it says what the documents do not say (embedder down: %s)', async (isDown, how) => {
    embeddings.isDown = isDown;
    const shipping = await search('how long does shipping take?', place);
    const refunds = await found('how long does a refund take?', place);
    embeddings.isDown = false;
    expect(shipping).toMatchObject({
      reply: `The documents do not say. ${how}`,
      output: { passages: [], match: 'none' },
    });
    expect(refunds).toEqual(['Refunds take five working days.']);
  });

  test('a document is removed in plain words, and an undo brings it back with its meaning', async () => {
    const removal = await approved((await bot.chat('remove handbook.md from the knowledge base', place)).id);
    expect((await call('list_documents', place)).output.documents).toEqual([]);
    expect(await found('refunds', place)).toEqual([]);
    await undo(removal.id, place.channel);
    expect(await found('vacation', place)).toEqual(['Everyone has 25 days of annual leave.']);
  });
});

test("a colleague's document of the same name is kept, and a removal that fits both asks which", async () => {
  const channel = newChannel();
  await add('notes.md', 'The launch is in May.', { channel, user: 'approver' });
  await add('Notes.md', 'The launch needs a banner.', { channel });
  await add('notes.md', 'The launch needs two banners.', { channel });
  expect((await found('launch', { channel })).sort()).toEqual([
    'The launch is in May.',
    'The launch needs two banners.',
  ]);

  const remove = async (line: string) =>
    approved((await call(`remove_document title=notes.md ${line}`, { channel })).id);
  expect((await remove('')).reply).toMatch(/none was removed.*added_by=U0APPROVER/);
  await remove('added_by=U0MEMBER');
  expect(await found('launch', { channel })).toEqual(['The launch is in May.']);
});

test('seven additions are undone one by one, and an undo whose version has been freed changes nothing', async () => {
  const channel = newChannel();
  const runs = [];
  for (let version = 1; version <= 7; version++)
    runs.push((await add('rule.md', `The limit is ${version}.`, { channel })).id);
  for (const run of runs.slice(1).reverse()) expect((await undo(run, channel)).status).toBe('completed');
  expect(await found('limit', { channel })).toEqual(['The limit is 1.']);

  const { id } = await add('rule.md', 'The limit is 8.', { channel });
  rmSync(join(bot.env.SKILLHAND_DATA_DIR, 'storage/knowledge', channel, `v1.dir/kept.dir/${id}.dir`), {
    recursive: true,
  });
  expect(await undo(id, channel)).toMatchObject({
    status: 'failed',
    reply: expect.stringContaining('nothing was changed'),
  });
  expect(await found('limit', { channel })).toEqual(['The limit is 8.']);
});

test('shared knowledge reaches full members inside the company, and nobody else', async () => {
  await add('pay.md', 'Salaries arrive on the 25th.', { channel: 'C0PRIVATE', user: 'approver' });
  await add('secret.md', 'Salaries are being reviewed.', { channel: newChannel() });
  for (const channel of ['C0GENERAL', bot.slack.workspace.dm('member').id]) {
    expect((await search('salaries', { channel })).output.passages).toMatchObject([
      { source: 'pay.md', channel: 'C0PRIVATE' },
    ]);
  }
  for (const place of [{ channel: 'C0GENERAL', user: 'guest' }, { channel: 'C0SHARED' }]) {
    expect(await found('salaries', place)).toEqual([]);
    expect((await call('list_documents', place)).output.documents).toEqual([]);
  }
  const removal = await approved((await call('remove_document title=pay.md', { channel: 'C0GENERAL' })).id);
  expect(removal.reply).toContain('has no "pay.md"');
});
