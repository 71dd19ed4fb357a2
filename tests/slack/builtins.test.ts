import { describe, expect, test } from 'vitest';
import { mentionsIn, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({
  model: ({ messages }) =>
    messages.at(-1).text.includes('refuse') ? { refusal: 'Not this.' } : { text: 'In short: fine.' },
  env: { SKILLHAND_MODEL_CONTEXT_TOKENS: '2048' },
});
const { slack } = bot;

async function notify(words: string, saying = {}) {
  const { run } = await bot.ask(`skill run slack.send_notification ${words}`, saying);
  await bot.press(run, 'Approve');
  return bot.finished(run);
}

describe('slack.send_notification', () => {
  test('posts inert text under the sender’s name, with its file, and an undo deletes both', async () => {
    const { id } = await notify('to=#ops text="Ready <!channel>"', { files: [{ name: 'a.txt', content: 'a' }] });
    const [message] = slack.messages('ops');
    expect(textOf(message)).toMatch(/Ready[\s\S]*Sent for/);
    expect(mentionsIn(message)).not.toContain('channel');
    expect(slack.uploads().map(({ name }) => name)).toContain('a.txt');

    await bot.press(await bot.command(`/project undo ${id}`), 'Approve');
    expect(slack.workspace.find(message)).toBeUndefined();
    expect(slack.uploads().map(({ name }) => name)).not.toContain('a.txt');
  });

  test.each(['@approver', slack.users.approver.email])('reaches the person %s, files included', async (to) => {
    const { steps } = await notify(`to=${to} text=hello`, { files: [{ name: 'b.txt', content: 'b' }] });
    expect(steps.send_notification.output).toMatchObject({
      channel: slack.dm('approver').id,
      file_ids: [expect.any(String)],
    });
  });

  test('is no way into a channel that the sender is not in', async () => {
    expect(await notify('to=leadership text=hello')).toMatchObject({
      status: 'failed',
      reply: expect.stringContaining('both you and the bot'),
    });
    expect(slack.messages('leadership')).toEqual([]);
  });
});

describe('slack.read_thread', () => {
  test('reads what people said in the thread, and says when it stops short', async () => {
    const { ts: threadTs } = await slack.say({ text: 'the build is red & slow' });
    await slack.say({ user: 'approver', text: 'since noon', threadTs });
    const { steps } = await bot.finished((await bot.ask('skill run slack.read_thread limit=2', { threadTs })).run);
    expect(steps.read_thread).toMatchObject({
      message: 'Read only the first 2 messages.',
      output: { text: 'U0MEMBER: the build is red & slow\nU0APPROVER: since noon' },
    });
  });

  test('outside a thread says what it needs', async () => {
    expect((await bot.finished(await bot.command('/skill run slack.read_thread'))).reply).toContain(
      'Ask inside the thread',
    );
  });
});

test.each([
  ['all is well', 200, /Summarised/],
  ['refuse', 422, /Not this/],
  ['长'.repeat(3_000), 413, /too long/],
])('text.summarize answers case %# with its code', async (text, code, message) => {
  const { steps } = await bot.finished(await bot.command(`/skill run text.summarize text="${text}"`));
  expect(steps.summarize).toMatchObject({ code, message: expect.stringMatching(message) });
});
