import { fileURLToPath } from 'node:url';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { fileKey, sha256 } from '../../bot/store/files/run-files.ts';
import { emptyHead } from '../../bot/store/journal/chain.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { attach } from '../../bot/workbench/testing/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';

const command = [process.execPath, fileURLToPath(new URL('../engine/awkward.mjs', import.meta.url))];
const bot = await sharedProbeBot({
  files: {
    'skills/probe/make/skill.yaml': probe('Makes a file.', {
      command,
      output: { type: 'object', properties: { file: { type: 'file' } } },
    }),
  },
  templates: {
    twins: `steps: [{ name: each, skill: probe.make, for_each: [left, west], input: { file: "{{ item }}" } }]`,
    binder: `
parameters: [{ name: pages, type: files, required: true }]
steps: [{ name: read, skill: probe.read, input: { pages: "{{ pages }}" } }]`,
    minutes: `
parameters: [{ name: notes, type: file, required: true, accept: [md, txt] }]
steps: [{ name: read, skill: probe.read, input: { notes: "{{ notes }}" } }]`,
  },
});
const { slack } = bot;
afterEach(() => slack.clearFaults());

test('attachments are fetched side by side, and each keeps its own content', async () => {
  const { surface } = bot.local.engine;
  const { download } = surface;
  const spy = vi.spyOn(surface, 'download').mockImplementation(async (...args) => {
    await vi.waitUntil(() => spy.mock.calls.length > 1, 10_000);
    return download(...args);
  });
  onTestFinished(() => spy.mockRestore());
  const texts = ['a', 'ccc', 'bb', 'eeeee', 'dddd', 'ffffff'];
  const files = texts.map((text) => attach(`${text}.txt`, text));
  const { id } = await bot.chat('/project run binder', { files });
  expect(bot.ledger(id)[0].input.pages.map((file) => [file.name, file.sha256])).toEqual(
    texts.map((text) => [`${text}.txt`, sha256(text)]),
  );
});

describe('results with one name and size arrive once each', () => {
  test.each([
    ['files.getUploadURLExternal', false],
    ['files.completeUploadExternal', false],
    ['files.completeUploadExternal', true],
  ])('when %s gets a 500 for the second (having had its effect: %s)', async (method, afterEffect) => {
    const before = slack.calls(method).length;
    const stop = slack.onChange(() => {
      if (slack.calls(method).length === before) return;
      stop();
      slack.failNext(method, { status: 500, afterEffect });
    });
    const { run, ts } = await bot.ask('/project run twins');
    await bot.finished(run);
    const files = slack.thread('general', ts).flatMap((message) => message.files ?? []);
    expect(files.map((file) => `${file.name} ${slack.bytes(file)}`)).toEqual(['made.txt left', 'made.txt west']);
    expect(slack.calls(method).slice(before)[1]?.error).toBe('http_500');
  });
});

test('a result that has changed in the store is never shared, and the answer says so', async () => {
  slack.failNext('files.getUploadURLExternal', { retryAfter: 1 });
  const { run, ts } = await bot.ask('/skill run probe.make file=true');
  const { file } = await slack.waitFor(async () => (await bot.view(run))?.steps.make?.output);
  await bot.local.engine.files.put(fileKey(file.id), Buffer.from('fake'));
  expect(textOf(await bot.message(run, 'answer'))).toMatch(/made\.txt has changed in the file store/);
  expect(slack.thread('general', ts).flatMap((message) => message.files ?? [])).toEqual([]);
});

test('a signed URL that a skill puts in its message reaches neither Slack nor the journal', async () => {
  const { run } = await bot.ask('/skill run probe.make blab=yes');
  expect(textOf(await bot.message(run, 'answer'))).toMatch(/Could not PUT .*signature=••••••/);
  expect(JSON.stringify(await bot.local.engine.journal.read(emptyHead(run)))).not.toMatch(/signature=\w/);
});

describe('a file that its parameter does not accept is refused by name', () => {
  const csv = { name: 'sales.csv', content: 'a,b' };

  test('in the form, which stays open for another', async () => {
    await bot.command('/project run minutes');
    await slack.waitFor(() => slack.modal());
    const { errors } = await slack.submit({ values: { notes: csv } });
    expect(errors).toEqual({ notes: 'notes takes .md or .txt, so it cannot take sales.csv.' });
    expect((await slack.submit({ values: { notes: { name: 'WEEK.MD', content: 'a' } } })).errors).toEqual({});
  });

  test('in a mention', async () => {
    const { ts } = await bot.ask('/project run minutes', { files: [csv] });
    const said = await slack.waitFor(() => slack.workspace.messages.find(({ thread_ts }) => thread_ts === ts));
    expect(textOf(said)).toMatch(/sales\.csv.*notes \(\.md or \.txt\)/);
  });

  test('on the command line', async () => {
    await expect(bot.run('minutes', { notes: attach(csv.name, csv.content) })).rejects.toThrow(
      /cannot take sales\.csv/,
    );
  });
});
