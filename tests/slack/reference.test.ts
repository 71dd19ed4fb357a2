import { expect, test } from 'vitest';
import { appManifest } from '../../bot/slack/app-manifest.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { defaultSettings } from '../../bot/workbench/fake-slack/site.ts';
import { sharedProbeBot } from '../support/bot.ts';

const BULKY = {
  say: `${'& '.repeat(490)}\n`.repeat(3),
  data: { text: '&'.repeat(1_900), rows: Array(13).fill({ a: 'x'.repeat(290) }) },
};
const LONG = Object.fromEntries([...'abcde'].map((name) => [name, '审'.repeat(480)]));
const steps = (count: number, skill: string, input: object) =>
  `steps: ${JSON.stringify(Array.from({ length: count }, (_, at) => ({ name: `s${at}`, skill, input })))}`;
const bot = await sharedProbeBot({
  templates: {
    bulky: steps(1, 'probe.read', BULKY),
    long: steps(3, 'probe.write', LONG),
    wide: steps(2, 'probe.read', { note: '&'.repeat(200) }),
  },
});
const { slack } = bot;
const remark = (channel: string, text: string, thread_ts?: string) =>
  slack.workspace.post({ channel, text, thread_ts, user: 'U0APPROVER' });
const outputOf = async (line: string) => (await bot.outcome(await bot.command(`/skill run ${line}`))).output;

test('the tests run with just the scopes that the manifest asks for', () => {
  expect([...defaultSettings().scopes].sort()).toEqual(appManifest({}).oauth_config.scopes.bot);
});

test('a busy channel that is read since a time gives its latest messages', async () => {
  slack.settings.echo = false;
  for (let count = 1; count <= 1_100; count++) remark('C0OPS', `number ${count}`);
  const { messages } = await outputOf('slack.read_channel channel=C0OPS since=2020-01-01T00:00:00Z limit=2');
  expect(messages.map(({ text }) => text)).toEqual(['number 1099', 'number 1100']);
});

test("a reply's timestamp reads its whole thread", async () => {
  const { ts } = remark('C0GENERAL', 'first');
  const reply = remark('C0GENERAL', 'second', ts);
  const { messages } = await outputOf(`slack.read_thread thread="${reply.ts}"`);
  expect(messages.map(({ text }) => text)).toEqual(['first', 'second']);
});

test('a group of more than a hundred is invited whole, and a directory of many pages is read through a 429', async () => {
  const crowd = Array.from({ length: 1_010 }, (_, at) =>
    slack.addUser({ name: `person${at}`, groups: at < 130 ? ['crowd'] : [] }),
  );
  await bot.restart();
  const run = await bot.command('/skill run slack.create_channel name=hall invite=["@crowd"]');
  await bot.press(run, 'Approve');
  expect((await bot.finished(run)).reply).toBe('Created #hall.');
  expect(slack.workspace.channel('hall').members).toHaveLength(132);

  const stop = slack.onChange(() => {
    if (slack.calls('users.list').length === 0) return;
    stop();
    slack.failNext('users.list', { retryAfter: 0, times: 12 });
  });
  expect((await outputOf('slack.find query=person1009')).people).toMatchObject([{ id: crowd[1_009].id }]);
  expect(slack.calls('users.list').filter(({ error }) => !error)).toHaveLength(2);
});

test.each(['external_channel_migrating', 'team_added_to_org'])('an answer outlasts %s', async (error) => {
  slack.failNext('chat.postMessage', { error });
  expect((await bot.message((await bot.ask('hello')).run, 'answer')).channel).toBe('C0GENERAL');
});

test('an answer that outgrows a message as it is escaped keeps its table, and is attached whole', async () => {
  const run = await bot.command('/project run bulky');
  const { blocks = [] } = await bot.message(run, 'answer');
  expect(blocks.map(({ type }) => type)).toContain('table');
  expect(slack.uploads().at(-1).bytes.toString()).toContain(BULKY.data.text);
});

test('long approvals do not make the App Home too large to publish', async () => {
  for (let count = 0; count < 12; count++) await bot.command('/project run long');
  await bot.local.driver.idle();
  await slack.openHome();
  expect(textOf(slack.home())).toMatch(/\[Approve][\s\S]*more/);
});

test("a command's reply that is too long for one message comes in several", async () => {
  for (let count = 0; count < 8; count++) await bot.finished(await bot.command('/project run wide'));
  const { ts } = await bot.ask('skill audit');
  const replies = slack.thread('general', ts);
  expect(replies.length).toBeGreaterThan(1);
  expect(
    replies
      .map(textOf)
      .join('')
      .match(/`r[0-9a-f]{16}`/g),
  ).toHaveLength(8);
});
