import { expect, test } from 'vitest';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

let turns = [];
const bot = await sharedProbeBot({ model: () => turns.shift() ?? { text: 'Done.' } });
const { slack } = bot;
const admin = { user: 'admin' };
const WARNING = 'private channel, and it goes to a public one';

/** Each turn is a list of calls. Returns the run and its approval. */
async function plan(place: object, ...replies: [skill: string, input: object][][]) {
  turns = replies.map((calls) => ({ calls: calls.map(([skill, input]) => ({ skill, input })) }));
  const { id } = await bot.chat('please see to it', { ...admin, ...place });
  return { id, shown: textOf(await bot.message(id, 'prompt')) };
}
async function approvalOf(line: string, place = {}) {
  const { run } = await bot.ask(`skill run ${line}`, { ...admin, ...place });
  return { run, shown: textOf(await bot.message(run, 'prompt')) };
}
async function done(line: string, place = {}) {
  const { run } = await approvalOf(line, place);
  await bot.press(run, 'Approve', 'admin');
  return (await bot.outcome(run)).output;
}

test('the note that would be forgotten is quoted whole, but never one from elsewhere', async () => {
  await done('memory.remember text="I am on Billing until May"');
  await done('memory.remember text="My salary is secret"', { channel: 'dm' });
  expect((await approvalOf('memory.forget text=billing')).shown).toContain(
    'deletes the note “I am on Billing until May”',
  );
  const { shown } = await approvalOf('memory.forget text=salary');
  expect([shown.includes('secret'), shown.includes('would fail')]).toEqual([false, true]);
});

test('the text that would be edited is quoted only where it may be seen', async () => {
  const edit = async (to: string, place = {}) => {
    const { channel, ts } = await done(`slack.send_notification to=#${to} text="The old words"`, { channel: 'dm' });
    return (await approvalOf(`slack.update_message channel=${channel} ts=${ts} text=New`, place)).shown;
  };
  expect(await edit('ops')).toContain('replaces “The old words”');
  expect(await edit('leadership', { channel: 'dm' })).toContain('replaces “The old words”');
  expect(await edit('leadership')).not.toContain('old words');
});

test('a post into the channel that its plan creates takes one approval, in plain words', async () => {
  const { id, shown } = await plan({}, [
    ['slack_create_channel', { name: 'inc-9' }],
    [
      'slack_send_notification',
      { to: '{{ steps.create_channel.output.channel }}', text: 'Hi {{ steps.create_channel.output.name }}' },
    ],
  ]);
  expect(shown).toMatch(/to: the channel that create_channel makes.*Hi ‹name from create_channel›/s);
  expect(shown).not.toContain('{{');
  await bot.press(id, 'Approve', 'admin');
  expect(await bot.finished(id)).toMatchObject({ status: 'completed', approvals: [{ by: 'U0ADMIN' }] });
  expect(textOf(slack.messages('inc-9').at(-1))).toContain('Hi inc-9');
});

test('any other part of that step’s result is still confirmed as a destination', async () => {
  const { id } = await plan({}, [
    ['slack_create_channel', { name: 'inc-10' }],
    ['slack_send_notification', { to: '{{ steps.create_channel.output.name }}', text: 'Hi' }],
  ]);
  await bot.press(id, 'Approve', 'admin');
  expect((await bot.outcome(id)).status).toBe('waiting');
});

test.each([
  ['dm', '#general', '#ops', false],
  ['leadership', undefined, '#ops', true],
  ['dm', '#leadership', '#ops', true],
  ['dm', '#leadership', '{{ steps.create_channel.output.channel }}', true],
  ['dm', '#leadership', '#leadership', false],
  ['dm', '#leadership', 'U0MEMBER', false],
])('asked in %s, reading %s and posting to %s is warned of: %s', async (channel, read, to, isWarned) => {
  const { shown } = await plan({ channel }, [
    ...(read ? [['slack_read_channel', { channel: read }]] : []),
    ...(to.includes('{{') ? [['slack_create_channel', { name: 'news' }]] : []),
    ['slack_send_notification', { to, text: read ? '{{ steps.read_channel.output.text }}' : 'The gist.' }],
  ]);
  expect(shown.includes(WARNING)).toBe(isWarned);
});

test('what an earlier request in the thread read counts too', async () => {
  turns = [{ calls: [{ skill: 'slack_read_channel', input: { channel: '#leadership' } }] }];
  const { threadTs } = await bot.chat('catch me up', { ...admin, channel: 'dm' });
  const { shown } = await plan({ channel: 'dm', threadTs }, [
    ['slack_send_notification', { to: '#ops', text: 'The gist.' }],
  ]);
  expect(shown).toContain(WARNING);
});

test('an undo says that it takes the call back, and one long call is said to be attached', async () => {
  const { run, shown } = await approvalOf(`probe.write note=${'x'.repeat(600)}`);
  expect(shown).toMatch(/This does not fit here in full\. All of it is in `approval-/);
  await bot.press(run, 'Approve', 'admin');
  const undo = await bot.command(`/project undo ${run}`, admin);
  expect(textOf(await bot.message(undo, 'prompt'))).toMatch(
    /takes back what it did when it was called with:\n```\nnote/,
  );
});
