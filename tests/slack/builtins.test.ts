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
    expect(slack.workspace.messages.filter(({ channel }) => channel === message.channel)).toEqual([]);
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

/** Runs a skill by name, approving it if it asks. */
async function use(line: string, saying = {}) {
  const { run } = await bot.ask(`skill run slack.${line}`, saying);
  if ((await bot.outcome(run)).status === 'waiting') await bot.press(run, 'Approve', saying.user);
  return bot.outcome(run);
}

test('a message can go into a thread, and only the person that it was sent for can edit it', async () => {
  const { ts: thread } = await slack.say({ channel: 'ops', text: 'status?' });
  const { ts } = (await use(`send_notification to=#ops thread=${thread} text=Down`)).output;
  const shown = () => textOf(slack.thread('ops', thread)[0]);
  expect((await use(`update_message channel=#ops ts=${ts} text=Mine`, { user: 'approver' })).status).toBe('failed');
  const { id } = await use(`update_message channel=#ops ts=${ts} text=Up`);
  expect(shown()).toMatch(/^Up\nSent for/);
  await bot.press(await bot.command(`/project undo ${id}`), 'Approve');
  expect(shown()).toMatch(/^Down/);

  const receipt = await bot.message(id, 'receipt');
  expect((await use(`update_message channel=#general ts=${receipt.ts} text=Forged`)).reply).toContain(
    'not a message that the bot sent for you',
  );
});

test('slack.find gives ids and addresses, and a private channel only to its member in private', async () => {
  expect((await use('find query=approv')).output.people).toMatchObject([
    { id: 'U0APPROVER', email: 'approver@example.com' },
  ]);
  const channels = async (saying) => (await use('find query=leadership', saying)).output.channels.map(({ id }) => id);
  expect(await channels({ user: 'admin', channel: 'dm' })).toEqual(['C0PRIVATE']);
  expect([await channels({ user: 'admin' }), await channels({ channel: 'dm' })]).toEqual([[], []]);
  expect((await use('find query=approv', { channel: 'partners' })).status).toBe('failed');
});

test.each([
  ['member', 'general', 'ops', true],
  ['admin', 'dm', 'leadership', true],
  ['admin', 'general', 'leadership', false],
  ['member', 'dm', 'leadership', false],
  ['member', 'partners', 'ops', false],
])('%s in %s may read %s: %s', async (user, channel, wanted, may) => {
  await slack.say({ user: 'approver', channel: wanted, text: 'the merger, says @admin' });
  const { status, output } = await use(`read_channel channel=#${wanted} limit=1`, { user, channel });
  expect([status, output?.text]).toEqual(
    may ? ['completed', 'Approver: the merger, says U0ADMIN (Admin)'] : ['failed', undefined],
  );
});

describe('slack.create_channel', () => {
  test('invites the requester and those named, and an undo archives it', async () => {
    const { id, output } = await use('create_channel name="#Inc / 7!" invite=approver@example.com topic=Outage');
    await use(`invite channel=${output.channel} people=@ops`);
    expect(slack.workspace.channel('inc-7')).toMatchObject({
      topic: 'Outage',
      members: ['U0SKILLHAND', 'U0MEMBER', 'U0APPROVER', 'U0ADMIN'],
    });
    expect((await use('create_channel name=inc-7')).steps.create_channel.code).toBe(409);
    await bot.press(await bot.command(`/project undo ${id}`), 'Approve');
    expect(slack.workspace.channel('inc-7').archived).toBe(true);
  });

  test('makes nothing if an invitee is unknown, and names a missing scope with its fix', async () => {
    expect((await use('create_channel name=inc-8 invite=nobody@example.com')).reply).toContain(
      'Nobody here is nobody@',
    );
    slack.settings.scopes.delete('channels:manage');
    expect((await use('create_channel name=inc-8')).reply).toMatch(/lacks the scope channels:manage.*reinstall/);
    expect(slack.workspace.channels.map(({ name }) => name)).not.toContain('inc-8');
  });
});

describe('slack.read_thread', () => {
  test('reads what people said in the thread, and says when it stops short', async () => {
    const { ts: threadTs } = await slack.say({ text: 'the build is red & slow' });
    await slack.say({ user: 'approver', text: 'since noon', threadTs });
    const { steps } = await bot.finished((await bot.ask('skill run slack.read_thread limit=2', { threadTs })).run);
    expect(steps.read_thread).toMatchObject({
      message: 'Read only the first 2 messages.',
      output: { text: 'Member: the build is red & slow\nApprover: since noon' },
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
