import { fileURLToPath } from 'node:url';
import { afterEach, describe, expect, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';

const command = [process.execPath, fileURLToPath(new URL('awkward.mjs', import.meta.url))];
const output = { type: 'object', properties: { file: { type: 'file' } } };
/** URL encoding throws on half a surrogate pair. */
const HALF = `{ name: half, skill: probe.read, input: { text: "\\ud83d" } }`;
const ENCODED = '"{{ steps.half.output.text | url_encode }}"';

const bot = await sharedProbeBot({
  files: {
    'skills/probe/awkward/skill.yaml': probe('Is awkward.', { command, output }),
    'skills/probe/narrow/skill.yaml': probe('Takes one call at a time.', { concurrency: 1 }),
  },
  templates: {
    throttled: 'steps: [{ name: job, skill: probe.write, input: { polls: 1, fault: 429 }, on_error: retry }]',
    question: `steps: [${HALF}, { name: odd, ask: { question: ${ENCODED}, type: string } }]`,
    stand_in: `steps: [${HALF}, { name: odd, skill: probe.read, input: { fault: 400 }, fallback: { value: ${ENCODED} } }]`,
    queued: `
steps:
  - { name: first, skill: probe.narrow, input: { ms: 300, fault: 400 } }
  - { name: second, skill: probe.narrow }`,
    crashing: 'steps: [{ name: write, skill: probe.write, input: { fault: crash } }]',
    ragged: `steps: [{ name: rows, skill: probe.read, input: { data: { rows: [{ constructor: Ferrari }, { driver: Senna }] } } }]`,
    skipping: `steps: [{ name: each, skill: probe.read, for_each: "{{ (1..100) }}", on_error: skip, input: { fault: 400 } }]`,
    wordy: `steps: [{ name: each, skill: probe.write, for_each: "{{ (1..15) }}", input: { a: ${'a'.repeat(490)}, b: ${'b'.repeat(490)} } }]`,
  },
});
const { slack } = bot;
afterEach(() => slack.clearFaults());
const start = (name: string) => bot.command(`/project run ${name}`);
const awkward = (words: string) => bot.command(`/skill run probe.awkward ${words}`);

describe('a run', () => {
  test('does not start an effect again because its poll was answered with 429', async () => {
    const run = await start('throttled');
    await bot.press(run, 'Approve');
    expect((await bot.finished(run)).status).toBe('failed');
    expect(bot.calls(run)).toEqual(['run job', 'poll job']);
  });

  test('follows work to its end when its cancel is answered with 202', async () => {
    const run = await awkward('');
    await bot.local.driver.idle();
    await slack.command({ command: '/project', text: `cancel ${run}` });
    expect(await bot.finished(run)).toMatchObject({ status: 'cancelled', steps: { awkward: { status: 'completed' } } });
  });

  test.each(['question', 'stand_in'])('fails, and says why, when the expression of a %s throws', async (name) => {
    expect(await bot.finished(await start(name))).toMatchObject({
      status: 'failed',
      reply: expect.stringMatching(/odd failed: .*URI malformed/),
    });
  });

  test('fails one step, and nothing else, on a reply that is nested without end', async () => {
    expect((await bot.finished(await awkward('depth=20000'))).reply).toMatch(/awkward failed: .*nested/);
  });

  test('does not call a step failed that only stood in a queue', async () => {
    const { steps, reply } = await bot.finished(await start('queued'));
    expect([steps.first.status, steps.second.status]).toEqual(['failed', 'skipped']);
    expect(reply).not.toContain('second failed');
  });
});

test('a command whose form will not open says what is missing, and offers the form again', async () => {
  slack.failNext('views.open', { error: 'expired_trigger_id' });
  const { body } = await slack.command({ command: '/skill', text: 'run probe.page' });
  expect(JSON.stringify(body)).toMatch(/needs team[\s\S]*Open the form/);
});

describe('a command in a thread', () => {
  test('retries an effect once, though its reply fails and Slack delivers it again', async () => {
    const run = await start('crashing');
    await bot.press(run, 'Approve');
    slack.failNext('chat.postMessage', { status: 503, times: 100 });
    const said = await slack.say({ text: `@skillhand retry ${run} write` });
    await slack.waitFor(async () => (await bot.view(run))?.steps.write.attempts > 1);
    await slack.waitFor(async () => (await bot.view(run))?.status === 'waiting');
    slack.clearFaults();
    expect((await slack.deliver(said.payloads[0], { retryNum: 1 })).status).toBe(200);
    await bot.local.driver.idle();
    expect(bot.calls(run)).toEqual(['run write', 'run write']);
  });

  test('that names no run means the project that was last started there', async () => {
    const { run: earlier, ts: threadTs } = await bot.ask('write an entry');
    await bot.message(earlier, 'prompt');
    const { channel, ts } = await slack.say({ text: '@skillhand run crashing', threadTs });
    const latest = runIdOf(channel, ts);
    await bot.message(latest, 'prompt');
    await slack.say({ text: '@skillhand cancel', threadTs });
    await bot.local.driver.idle();
    expect([(await bot.view(earlier))?.status, (await bot.view(latest))?.status]).toEqual(['waiting', 'cancelled']);
  });
});

describe('what a run says', () => {
  const long = `say="${'word '.repeat(3_000)}"`;

  test('comes even where Slack takes no uploads, and says what is missing', async () => {
    slack.failNext('files.getUploadURLExternal', { error: 'file_uploads_disabled', times: 100 });
    const [{ run: read }, { run: write }] = [
      await bot.ask(`read the gauge ${long}`),
      await bot.ask(`write an entry ${long}`),
    ];
    expect(textOf(await bot.message(read, 'answer'))).toMatch(/could not attach answer-.*file_uploads_disabled/);
    expect(textOf(await bot.message(write, 'prompt'))).toMatch(/could not attach approval-.*file_uploads_disabled/);
  });

  test('does not wait behind a file that will not upload, and the file still comes', async () => {
    slack.failNext('files.getUploadURLExternal', { status: 502, times: 100 });
    const run = await awkward('file=content');
    expect(textOf(await bot.message(run, 'answer'))).toMatch(/made\.txt is not attached yet/);
    slack.clearFaults();
    await slack.waitFor(() => slack.uploads().find(({ bytes }) => bytes.toString() === 'content'));
  });

  test('is posted again after a fault, even if the bot may not look for its first attempt', async () => {
    slack.failNext('chat.postMessage', { status: 503 });
    slack.failNext('conversations.replies', { error: 'access_denied' });
    const { run, ts } = await bot.ask('read the gauge');
    await bot.finished(run);
    const keys = slack.thread('general', ts).flatMap(({ metadata }) => metadata?.event_payload.key ?? []);
    expect(keys).toEqual(['answer:1']);
  });

  test('stands once, though its first attempt came to light only after the second had looked for it', async () => {
    slack.failNext('chat.postMessage', { status: 503, afterEffect: true });
    slack.failNext('conversations.replies', { error: 'thread_not_found' });
    const { run, ts } = await bot.ask('read the gauge');
    await bot.finished(run);
    const keys = slack.thread('general', ts).flatMap(({ metadata }) => metadata?.event_payload.key ?? []);
    expect(keys).toEqual(['answer:1']);
  });

  test('may hold a table with any column names', async () => {
    expect(textOf(await bot.message(await start('ragged'), 'answer'))).toMatch(/Ferrari[\s\S]*Senna/);
  });

  test('keeps its run id, and attaches the rest, when there are too many notes', async () => {
    const run = await start('skipping');
    expect(textOf(await bot.message(run, 'answer'))).toMatch(new RegExp(`answer-${run}\\.txt[\\s\\S]*Run .?${run}`));
    expect(slack.uploads().at(-1)?.bytes.toString()).toContain('each[99] was skipped');
  });

  test('keeps an approval within the 12,000 characters or so that Slack takes in all', async () => {
    const prompt = await bot.message(await start('wordy'), 'prompt');
    expect(JSON.stringify(prompt.blocks).length).toBeLessThan(12_000);
    expect(textOf(prompt)).toContain('Not all of the 15 steps fit here');
  });
});
