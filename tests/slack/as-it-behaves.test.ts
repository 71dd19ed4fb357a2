import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { appManifest } from '../../bot/slack/app-manifest.ts';
import { readMessage } from '../../bot/slack/read-message.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';

const input = (properties: object, ...required: string[]) => ({ type: 'object', properties, required });
const bot = await sharedProbeBot({
  config: {
    slack: { agent_view: true },
    rules: [{ skills: ['probe.read'], allow: ['service:alerts'] }],
    bots: {
      alerts: { bot_id: 'B0MONITOR', channel: 'C0OPS', contains: 'disk full', template: 'note', parameters: {} },
    },
  },
  templates: { note: 'steps: [{ name: look, skill: probe.read }]' },
  files: {
    'skills/desk/peek/skill.yaml': probe('Opens a memo.', { input: input({ memo: { type: 'file' } }, 'memo') }),
    'skills/desk/post/skill.yaml': probe('Posts an amount.', {
      effect: 'reversible',
      input: input({ who: { type: 'string' }, amount: { type: 'integer' } }, 'who', 'amount'),
    }),
  },
});
const { slack } = bot;
slack.settings.scopes.add('assistant:write');
const memo = (name: string) => [{ name, content: name }];
const inputOf = async (text: string, saying = {}) => {
  const { run } = await bot.ask(text, saying);
  await bot.outcome(run);
  return bot.ledger(run)[0]?.input;
};

describe('a message', () => {
  test.each([
    ['ping https://a.example/x', { host: 'https://a.example/x' }],
    ['ping http://127.0.0.1:9/x', { host: 'http://127.0.0.1:9/x' }],
    ['ping example.com', { host: 'example.com' }],
    ['ping `db1`', { host: 'db1' }],
    ['`ping db1`', { host: 'db1' }],
    ['probe.read note=`a b`', { note: 'a b' }],
    ['probe.read `a=1 b=2`', { a: '1', b: '2' }],
    ['probe.read sql=```select "a b" from `t` where x=1```', { sql: 'select "a b" from `t` where x=1' }],
    ['skill run probe.read sql=\n```sql\nselect 1\nfrom t\n```', { sql: 'select 1\nfrom t' }],
    ['`skill run probe.read` ```sql=select * from t```', { sql: 'select * from t' }],
  ])('%j gives %j', async (text, expected) => {
    expect(await inputOf(text)).toEqual(expected);
  });

  test('may give a command in code formatting', async () => {
    const { ts } = await bot.ask('`project list`');
    expect(textOf(slack.thread('general', ts)[0])).toContain('ping db1');
  });

  test('may mention the bot by its bot id', async () => {
    const { channel, ts, payloads } = await slack.say({ text: '<@B0SKILLHAND> ping db2' });
    expect(payloads).toHaveLength(1);
    expect((await bot.finished(runIdOf(channel, ts))).steps.ping.input).toEqual({ host: 'db2' });
  });

  test.each([
    ['first', 'desk.peek'],
    ['last', 'desk.peek'],
    ['first', 'skill run desk.peek'],
  ])('keeps its files when an app_mention without them comes %s, for "%s"', async (bareMention, text) => {
    expect(await inputOf(text, { bareMention, files: memo('a.memo') })).toMatchObject({ memo: { name: 'a.memo' } });
  });

  const words = [
    { type: 'text', text: 'disk ' },
    { type: 'text', text: 'full' },
  ];
  test.each([
    { attachments: [{ fields: [{ title: 'Cause', value: 'disk full' }] }] },
    { attachments: [{ title: 'Alert', fallback: 'disk full' }] },
    { attachments: [{ text: '<https://a.example/1|disk full>' }] },
    { blocks: [{ type: 'context', elements: [{ type: 'mrkdwn', text: 'disk full' }] }] },
    { blocks: [{ type: 'rich_text', elements: [{ type: 'rich_text_section', elements: words }] }] },
  ])('of another bot with no text sets off a trigger, and can be read: %j', async (saying) => {
    const { channel, ts } = await slack.say({ user: 'monitor', channel: 'ops', ...saying });
    expect((await bot.finished(runIdOf(channel, ts, 'alerts'))).status).toBe('completed');
    const { run } = await bot.ask('read this thread', { channel, threadTs: ts });
    expect((await bot.finished(run)).steps.read_thread.output.text).toMatch(/^Monitor: [\s\S]*disk full/);
  });

  test('with blocks of any shape is read without a fault, and no word of them is lost', () => {
    fc.assert(
      fc.property(fc.array(fc.jsonValue(), { maxLength: 3 }), fc.stringMatching(/^[a-z]{3,9}$/), (junk, word) => {
        const block = { type: 'container', elements: [...junk, { type: 'plain_text', text: word }] };
        expect(readMessage({ bot_id: 'B1', blocks: [...junk, block] }).text).toContain(word);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('without a model', () => {
  test('a file posted in the thread is known, and an older one is not answered for', async () => {
    const { ts: threadTs } = await slack.say({ files: memo('old.memo') });
    expect(await inputOf('desk.peek', { threadTs })).toMatchObject({ memo: { name: 'old.memo' } });
    await slack.say({ user: 'approver', files: memo('new.memo'), threadTs });
    expect(await inputOf('desk.peek new.memo', { threadTs })).toMatchObject({ memo: { name: 'new.memo' } });
    await slack.say({ user: 'approver', files: memo('newest.memo'), threadTs });
    expect(await bot.chat('desk.peek', { threadTs })).toMatchObject({
      status: 'waiting',
      reply: expect.stringContaining('newest.memo was posted since'),
    });
  });

  test('a forward that no call uses is asked about', async () => {
    const { run } = await bot.ask('ping db1', { forward: await slack.say({ text: 'not db1, db2' }) });
    expect(await bot.outcome(run)).toMatchObject({
      status: 'waiting',
      reply: expect.stringContaining('what was forwarded'),
    });
  });

  test('a correction starts from the call that waits, whose approval is withdrawn', async () => {
    const first = await bot.chat('desk.post who=ann amount=51');
    const correct = async (text: string) =>
      runIdOf('C0GENERAL', (await slack.say({ text, threadTs: first.threadTs })).ts);
    const second = await correct('amount=5');
    expect((await bot.outcome(second)).waiting_for).toMatchObject([{ calls: [{ input: { who: 'ann', amount: 5 } }] }]);
    expect(await bot.finished(first.id)).toMatchObject({
      status: 'cancelled',
      reply: expect.stringContaining('replaced'),
    });
    expect((await bot.outcome(await correct('actually make it six'))).waiting_for).toMatchObject([
      { reading: { values: { who: 'ann', amount: 5 } } },
    ]);
  });
});

describe('as an agent', () => {
  const statuses = (thread: string) =>
    slack
      .calls('agents.sessions.setStatus')
      .flatMap(({ args, error }) => (args.thread_ts === thread ? (error ?? args.status) : []));

  test('the manifest declares it, with its scope, prompts and events', () => {
    expect(appManifest({ agentView: true })).toMatchObject({
      features: { agent_view: { suggested_prompts: { length: 4 } } },
      oauth_config: { scopes: { bot: expect.arrayContaining(['assistant:write']) } },
      settings: { event_subscriptions: { bot_events: expect.arrayContaining(['agent_session_stopped']) } },
    });
    expect(JSON.stringify(appManifest({}))).not.toMatch(/agent|assistant/);
  });

  test('its status follows the run', async () => {
    const { id, threadTs } = await bot.chat('desk.post who=ann amount=1', { channel: 'dm' });
    await bot.press(id, 'Approve');
    expect(statuses(threadTs).slice(0, 2)).toEqual(['processing', 'suspended']);
    expect(statuses(threadTs).at(-1)).toBe('active');
  });

  test('Stop cancels the run, for its requester and not for a bystander', async () => {
    const { id, threadTs } = await bot.chat('desk.post who=ann amount=2');
    await slack.stop({ user: 'approver', threadTs });
    expect((await bot.view(id)).status).toBe('waiting');
    await slack.stop({ threadTs });
    expect([(await bot.finished(id)).status, bot.calls(id), statuses(threadTs).at(-1)]).toEqual([
      'cancelled',
      [],
      'active',
    ]);
  });
});
