import { createHmac } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { configSchema } from '../../../bot/catalog/config/config.ts';
import { listRuns } from '../../../bot/engine/record/list-runs.ts';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../../support/bot.ts';

const SECRET = 'a-secret-for-tests';
const hook = {
  template: 'page',
  channel: 'C0OPS',
  secret: 'HOOK_SECRET',
  parameters: { team: '{{ body.team }}', note: '{{ body.note }}', table: '{{ body.table }}' },
};
const alerts = { template: 'page', channel: 'C0OPS', bot_id: 'B0MONITOR' };
const bot = await sharedProbeBot({
  env: { HOOK_SECRET: SECRET },
  templates: {
    page: `
parameters: [{ name: team, enum: [db, web], required: true }, { name: note, default: none }, { name: table, type: file }]
steps: [{ name: call, skill: probe.page, input: { team: "{{ team }}", note: "{{ note }}" } }]`,
  },
  config: {
    webhooks: {
      ci: hook,
      ungranted: hook,
      unset: { ...hook, secret: 'NOT_SET' },
      github: { ...hook, signature: 'github', if: 'body.action == "published"' },
    },
    bots: {
      alerts: { ...alerts, contains: 'FIRING', parameters: { team: 'db', note: '{{ message.text }}' } },
      misfit: { ...alerts, contains: 'MISFIT', parameters: { team: 'db', colour: 'red' } },
      echo: { ...alerts, bot_id: 'B0SKILLHAND', parameters: { team: 'db' } },
    },
    rules: [
      { skills: ['probe.page'], allow: ['ci', 'github', 'alerts', 'misfit', 'echo'].map((name) => `service:${name}`) },
    ],
  },
});
const { slack } = bot;
const runsOf = (name: string) => listRuns(bot.local.engine, { user: `service:${name}` }, 50);
const sign = (content: string, secret = SECRET) =>
  `sha256=${createHmac('sha256', secret).update(content).digest('hex')}`;

async function post(name: string, body: string, headers: Record<string, string>) {
  const response = await fetch(`${bot.url}/hooks/${name}`, { method: 'POST', body, headers });
  return { status: response.status, ...(await response.json()) };
}

function send(name: string, payload: unknown, { ageS = 0, secret = SECRET, id = '' } = {}) {
  const body = typeof payload === 'string' ? payload : JSON.stringify(payload);
  const time = String(Math.floor(Date.now() / 1000) - ageS);
  return post(name, body, {
    'X-Skillhand-Timestamp': time,
    'X-Skillhand-Signature': sign([time, id, body].filter(Boolean).join('.'), secret),
    ...(id && { 'X-Skillhand-Delivery': id }),
  });
}

describe('a webhook', () => {
  test('is stored before its 202, runs once as its service however often it comes, and its text stays data', async () => {
    const payload = { team: 'db', note: '<!channel> {{ run.id }}' };
    const { status, run } = await send('ci', payload, { id: 'build-1' });
    expect([status, (await bot.view(run))?.user]).toEqual([202, 'service:ci']);
    expect(await send('ci', payload, { id: 'build-1', ageS: 30 })).toEqual({ status: 202, run });

    expect(await bot.finished(run)).toMatchObject({ status: 'completed', channel: 'C0OPS' });
    expect(bot.ledger(run).map(({ input }) => input)).toEqual([payload]);
    expect(slack.pings()).toEqual([]);
  });

  test('keeps every digit of a long id', async () => {
    const { run } = await send('ci', '{"team":"db","note":1234567890123456789}');
    await bot.finished(run);
    expect(bot.ledger(run)).toMatchObject([{ input: { note: '1234567890123456789' } }]);
  });

  test('has only the rights that the rules grant its service', async () => {
    const { run } = await send('ungranted', { team: 'db' });
    expect((await bot.finished(run)).reply).toContain('needs a grant');
    expect(bot.calls(run)).toEqual([]);
  });

  test('whose channel the bot cannot post in is reported to the admins', async () => {
    const { ops } = bot.slack.channels;
    const { members } = ops;
    ops.members = members.filter((id) => id !== bot.slack.botUserId);
    const { run } = await send('ungranted', { team: 'web' });
    const isNotice = (message) => textOf(message).includes(run);
    const told = await bot.slack.waitFor(() => bot.slack.workspace.messages.find(isNotice));
    ops.members = members;
    expect(told.channel).toBe(bot.slack.dm('admin').id);
    expect(textOf(told)).toMatch(/service:ungranted.*failed.*#ops.*Invite me/);
  });

  const good = { team: 'db' };
  const table = { id: 'r0123456789abcdef.a', name: 'a.csv', size: 1, sha256: '0'.repeat(64) };
  test.each([
    ['a wrong secret', () => send('ci', good, { secret: 'other' }), 401, /Signature/],
    ['no signature', () => post('ci', '{}', {}), 401, /Timestamp/],
    ["GitHub's form, unless it is chosen", () => post('ci', '{}', { 'X-Hub-Signature-256': sign('{}') }), 401, /./],
    ['an old timestamp', () => send('ci', good, { ageS: 400 }), 401, /5 minutes/],
    ['a timestamp to come', () => send('ci', good, { ageS: -400 }), 401, /5 minutes/],
    ['an unset secret', () => send('unset', good, { secret: '' }), 503, /not set/],
    ['an unknown name', () => send('constructor', good), 404, /no such/],
    ['a large body', () => send('ci', { ...good, note: 'x'.repeat(1_100_000) }), 413, /1048576/],
    ['a body that is not JSON', () => send('ci', 'team=db'), 400, /JSON object/],
    ['a wrong value', () => send('ci', { team: 'sales' }), 400, /team.*db.*web/],
    ['a missing value', () => send('ci', {}), 400, /team/],
    ['a file reference', () => send('ci', { ...good, table }), 400, /table/],
  ])('starts nothing for %s', async (_, request, status, reason) => {
    const before = await runsOf('ci');
    expect(await request()).toMatchObject({ status, error: expect.stringMatching(reason) });
    await bot.local.driver.idle();
    expect(await runsOf('ci')).toEqual(before);
  });

  test("takes GitHub's signature, where one body runs once and a ping or an unwanted action runs nothing", async () => {
    const github = (action: string, headers = {}) => {
      const body = JSON.stringify({ action, team: 'web' });
      return post('github', body, { 'X-Hub-Signature-256': sign(body), ...headers });
    };
    expect((await github('published', { 'X-GitHub-Event': 'ping' })).status).toBe(200);
    expect((await github('edited')).status).toBe(200);
    expect((await github('published', { 'X-Hub-Signature-256': sign('other') })).status).toBe(401);
    const { run } = await github('published', { 'X-GitHub-Delivery': 'one' });
    expect((await github('published', { 'X-GitHub-Delivery': 'two' })).run).toBe(run);
    await bot.finished(run);
    expect(bot.ledger(run).map(({ input }) => input)).toEqual([{ team: 'web', note: 'none' }]);
  });

  test('with an expression that cannot be read is refused when the configuration loads', () => {
    const { error } = configSchema.safeParse({ webhooks: { ci: { ...hook, parameters: { team: '{{ a | nope }}' } } } });
    expect(error?.issues).toMatchObject([{ path: ['webhooks', 'ci', 'parameters', 'team'] }]);
  });
});

describe("another bot's message", () => {
  const monitor = { user: 'monitor', channel: 'ops' };

  test('starts its template once, in its thread, with the text of its blocks', async () => {
    const blocks = [{ type: 'section', text: { type: 'mrkdwn', text: 'FIRING: disk &gt; 90%' } }];
    const said = await slack.say({ ...monitor, blocks });
    await slack.deliver(said.payloads[0], { retryNum: 1 });
    const run = runIdOf(said.channel, said.ts, 'alerts');
    expect((await bot.message(run, 'answer')).thread_ts).toBe(said.ts);
    expect(bot.ledger(run).map(({ input }) => input.note)).toEqual(['FIRING: disk > 90%']);
  });

  test('starts nothing from a person, another bot, another channel, a reply, other words or Skillhand', async () => {
    const before = await runsOf('alerts');
    const { ts } = await slack.say({ ...monitor, text: 'all is well' });
    await slack.say({ ...monitor, text: 'FIRING', threadTs: ts });
    await slack.say({ ...monitor, text: 'FIRING', channel: 'general' });
    await slack.say({ ...monitor, text: 'FIRING', user: 'member' });
    await slack.say({ ...monitor, text: 'FIRING', user: slack.addUser({ name: 'stranger', role: 'bot' }) });
    await slack.say({ ...monitor, text: 'FIRING', user: slack.users.bot });
    await bot.local.driver.idle();
    expect([await runsOf('alerts'), await runsOf('echo')]).toEqual([before, []]);
  });

  test('whose parameters do not fit fails in its thread, naming the field', async () => {
    const { channel, ts } = await slack.say({ ...monitor, text: 'MISFIT' });
    const answer = await bot.message(runIdOf(channel, ts, 'misfit'), 'answer');
    expect(textOf(answer)).toMatch(/colour/);
  });
});
