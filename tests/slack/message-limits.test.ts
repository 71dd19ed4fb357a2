import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editable } from '../../bot/slack/render/blocks.ts';
import { withOneTable } from '../../bot/slack/render/one-table.ts';
import { acceptBlocks } from '../../bot/workbench/fake-slack/block-limits.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';

const table = (word: string) => `| name | n |\n|---|--:|\n| ${word} | 1 |`;
const bot = await sharedProbeBot({
  model: ({ messages, results }) => {
    const { text } = messages.findLast(({ role }) => role === 'user');
    if (text.includes('gauge') && results.length === 0)
      return { calls: [{ skill: 'probe_rows', input: { data: { rows: [{ city: 'Oslo' }, { city: 'Rome' }] } } }] };
    return { text: `Here:\n\n${table('first')}\n\nAnd:\n\n${table('second')}` };
  },
  files: { 'skills/probe/rows/skill.yaml': probe('Lists the rows of a gauge.', { private_output: true }) },
  templates: { asking: `steps: [{ name: q, ask: { question: ${'要继续吗'.repeat(450)} } }]` },
});
const { slack } = bot;
const refusals = () => slack.calls().flatMap(({ error, injected }) => (error && !injected ? error : []));

test.each([
  ["the model's two tables", 'compare them', ['markdown']],
  ["the model's tables and a result's", 'read the gauge', ['markdown', 'table']],
])('%s all reach the reader, in a message that Slack takes', async (_, request, types) => {
  const answer = await bot.message((await bot.ask(request)).run, 'answer');
  expect(answer.blocks.map(({ type }) => type)).toEqual(expect.arrayContaining(types));
  expect(textOf(answer)).toMatch(/first[\s\S]*second/);
  expect(refusals()).not.toContain('invalid_attachments');
});

test('Markdown keeps its words and at most one table, wherever its tables stand', async () => {
  const piece = fc.constantFrom(
    ...[table('a'), table('```'), table('b').replace(/^/gm, '> '), `- item\n\n${table('c').replace(/^/gm, '  ')}`],
    ...['```\ncode\n```', '# Title', 'x | y', '---', '```'],
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { minLength: 1 }), fc.constantFrom('\n', '\n\n'), async (pieces, gap) => {
      const text = pieces.join(gap);
      const { blocks } = await withOneTable({ text: '', blocks: [{ type: 'markdown', text }] });
      expect(textOf({ blocks: acceptBlocks(blocks) }).match(/\w+/g)).toEqual(text.match(/\w+/g));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('a long prompt in Chinese loses its buttons once it is answered', async () => {
  const run = await bot.command('/project run asking');
  const prompt = await bot.message(run, 'prompt');
  await bot.reply(run, 'yes');
  await bot.finished(run);
  expect(textOf(slack.workspace.find(prompt))).toMatch(/^[^[]*要继续吗[^[]*$/);
});

test('an edit keeps as much of a text as fits in 4,000 bytes', () => {
  fc.assert(
    fc.property(fc.constantFrom('a', 'é', '文', '😀'), fc.nat(5_000), (character, count) => {
      const text = character.repeat(count);
      expect(Buffer.byteLength(editable(text))).toBeLessThanOrEqual(4_000);
      expect(Buffer.byteLength(editable(text))).toBeGreaterThanOrEqual(Math.min(Buffer.byteLength(text), 3_990));
      expect(editable(text).isWellFormed()).toBe(true);
    }),
    { seed: 1 },
  );
});

test('an edit whose blocks are refused still takes the buttons away', async () => {
  const { run } = await bot.ask('skill run probe.write');
  const prompt = await bot.message(run, 'prompt');
  await bot.local.driver.idle();
  slack.failNext('chat.update', { error: 'msg_blocks_too_long' });
  await bot.press(run, 'Approve');
  await bot.finished(run);
  expect(slack.workspace.find(prompt).blocks).toBeUndefined();
});

test('an approval shows its last argument without a click', async () => {
  const { run } = await bot.ask('skill run probe.write a=1 b=2 c=3 d=4 e=5 f=6 to=elsewhere');
  expect(textOf(await bot.message(run, 'prompt'))).toMatch(/to: "elsewhere"[\s\S]*\[Approve]/);
});

test('an answer comes after its file, though Slack takes a while to share it', async () => {
  slack.settings.shareDelayMs = 300;
  const { run, ts } = await bot.ask(`skill run probe.read say="${'word '.repeat(1_000)}"`);
  await bot.message(run, 'answer');
  slack.settings.shareDelayMs = 0;
  expect(textOf(slack.thread('general', ts).at(-2))).toBe(`(file: answer-${run}.txt)`);
});
