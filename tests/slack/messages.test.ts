import { describe, expect, test } from 'vitest';
import { listRuns } from '../../bot/engine/record/list-runs.ts';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { emptyHead } from '../../bot/store/journal/chain.ts';
import { mentionsIn, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { probeBot, sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({ config: { skills: ['data.data_stats'] } });
const { slack } = bot;
const table = { name: 'sales.csv', content: 'region,revenue\nEast,10\nWest,32\n' };
const botMessages = (ts: string, channel = 'general') =>
  slack.thread(channel, ts).filter(({ user }) => user === slack.botUserId);
const isStored = async (said) =>
  (await bot.local.engine.journal.read(emptyHead(runIdOf(said.channel, said.ts)))).length > 0;

describe('a request', () => {
  test('that is slow gets one receipt, updated in place, and then the answer, which says that no model was used', async () => {
    const { run, ts } = await bot.ask('read the gauge ms=3100');
    const view = await bot.finished(run);

    const [receipt, answer, ...more] = botMessages(ts);
    expect(more).toEqual([]);
    expect(textOf(receipt)).toMatch(/Completed[\s\S]*probe\.read/);
    expect(textOf(answer)).toMatch(new RegExp(`It worked[\\s\\S]*No model was used[\\s\\S]*${run}`));
    expect(view.status).toBe('completed');
  });

  test('that quickly reads something is one message, whose small print is its receipt', async () => {
    const { run, ts } = await bot.ask('read the gauge');
    await bot.finished(run);
    expect(botMessages(ts).map(textOf)).toEqual([
      expect.stringMatching(new RegExp(`It worked[\\s\\S]*Completed · Run \`${run}\`.*\\n✓ +\`probe\\.read\``)),
    ]);
    expect(await bot.message(run, 'receipt')).toEqual(botMessages(ts)[0]);
  });

  test('runs once, though it comes as two events and each is sent again', async () => {
    const said = await slack.say({ text: '@skillhand read the gauge' });
    const run = runIdOf(said.channel, said.ts);
    const resend = () => Promise.all(said.payloads.map((payload) => slack.deliver(payload, { retryNum: 1 })));
    expect((await resend()).map(({ status }) => status)).toEqual([200, 200]);
    await bot.finished(run);
    await resend();
    await bot.local.driver.idle();

    expect(bot.calls(run)).toHaveLength(1);
    expect(botMessages(said.ts)).toHaveLength(1);
  });

  test('is acknowledged while its skill is still at work', async () => {
    const { run } = await bot.ask('read the gauge ms=700');
    expect((await bot.view(run))?.status).toBe('running');
    await bot.finished(run);
  });

  test.each([
    ['a direct message with a file', { channel: 'dm', text: 'summarise this csv', files: [table] }],
    ['a file that arrives as a stub', { channel: 'partners', text: '@skillhand summarise this csv', files: [table] }],
  ])('may be %s', async (_, saying) => {
    const said = await slack.say(saying);
    const { steps } = await bot.finished(runIdOf(said.channel, said.ts));
    expect(Object.values(steps)[0]?.output).toMatchObject({ rows: 2, columns: [{}, { name: 'revenue', sum: 42 }] });
  });

  test('may be a file with no text, or a reply that is also sent to the channel', async () => {
    const file = await slack.say({ channel: 'dm', files: [table] });
    const root = await slack.say({ text: 'hello all' });
    const broadcast = await bot.ask('read the gauge', { threadTs: root.ts, broadcast: true });
    expect((await bot.finished(runIdOf(file.channel, file.ts))).reply).not.toBe('');
    expect((await bot.finished(broadcast.run)).status).toBe('completed');
  });

  test('gives a skill the host that was typed, not Slack’s link', async () => {
    const bare = await bot.ask('ping example.org');
    const labelled = await slack.say({
      raw: true,
      text: `<@${slack.botUserId}> ping <https://example.org/a?b=1&amp;c=2|our site>`,
    });
    const second = runIdOf(labelled.channel, labelled.ts);
    await Promise.all([bot.finished(bare.run), bot.finished(second)]);
    expect(bot.ledger(bare.run)[0].input).toEqual({ host: 'example.org' });
    expect(bot.ledger(second)[0].input).toEqual({ host: 'https://example.org/a?b=1&c=2' });
  });

  test('tells the skill who asked, and gives it none of the bot’s settings', async () => {
    const { run } = await bot.ask('read the gauge');
    await bot.finished(run);
    const [{ context, env }] = bot.ledger(run);
    expect(context).toMatchObject({
      user: { id: 'U0MEMBER', email: slack.users.member.email, groups: ['engineering'] },
      channel: 'C0GENERAL',
      timezone: 'America/New_York',
      attempt: 1,
    });
    expect(env.filter((name) => /SLACK|PAYROLL|OPENAI/.test(name))).toEqual([]);
  });
});

describe('what is not a request', () => {
  test('talk between people, an edit, a notice and another bot start nothing', async () => {
    const { run, ts } = await bot.ask('read the gauge');
    await bot.finished(run);
    const aside = await slack.say({ text: 'read the gauge', threadTs: ts });
    const chat = await slack.say({ text: 'read the gauge' });
    await slack.edit({ message: chat, text: '@skillhand read the gauge' });
    const otherBot = await slack.say({ user: 'monitor', channel: 'ops', text: '@skillhand read the gauge' });
    const topic = { type: 'message', subtype: 'channel_topic', channel: 'C0GENERAL', ts: '5.000100', user: 'U0MEMBER' };
    await slack.deliver({ ...chat.payloads[0], event: { ...topic, text: `<@${slack.botUserId}> read the gauge` } });

    for (const said of [aside, chat, otherBot, topic]) expect(await isStored(said)).toBe(false);
  });

  test('a wrong signature gets 401 and stores nothing', async () => {
    const { payloads } = await slack.say({ text: 'hello' });
    const event = {
      type: 'app_mention',
      channel: 'C0GENERAL',
      ts: '6.000100',
      user: 'U0MEMBER',
      text: 'read the gauge',
    };
    const ack = await slack.deliver({ ...payloads[0], event }, { signature: 'v0=0000' });
    expect(ack.status).toBe(401);
    expect(await isStored(event)).toBe(false);
  });
});

describe('a question', () => {
  test('takes the requester’s next reply in the thread as its answer, once, and nobody else’s', async () => {
    const { run, ts } = await bot.ask('probe.ping');
    await bot.message(run, 'prompt');
    await slack.say({ user: 'approver', text: 'other.example', threadTs: ts });
    const reply = await slack.say({ text: '@skillhand mine.example', threadTs: ts });
    await bot.finished(run);
    await slack.deliver(reply.payloads[0], { retryNum: 2 });

    expect(bot.ledger(run).map(({ input }) => input)).toEqual([{ host: 'mine.example' }]);
    expect(await isStored(reply)).toBe(false);
  });

  test('needs no mention in its reply', async () => {
    const { run, ts } = await bot.ask('probe.ping');
    await bot.message(run, 'prompt');
    await slack.say({ text: 'host=“two words”', threadTs: ts });
    expect(Object.values((await bot.finished(run)).steps)[0]?.input).toEqual({ host: 'two words' });
  });
});

describe('a fault', () => {
  test.each([
    ['fault=500', /It broke with 500/],
    ['fault=crash', /failed/],
    ['fault=garbage', /failed/],
  ])('of the skill (%s) ends in one plain message with the run id', async (fault, message) => {
    const { run, ts } = await bot.ask(`read the gauge ${fault}`);
    expect((await bot.finished(run)).status).toBe('failed');
    const [, answer, ...more] = botMessages(ts);
    expect(textOf(answer)).toMatch(message);
    expect(textOf(answer)).toContain(run);
    expect(more).toEqual([]);
  });

  test('Slack’s sign-in page is never taken for the file, while a real page is', async () => {
    const own = await probeBot();
    own.slack.settings.scopes.delete('files:read');
    const refused = await own.ask('read the gauge', { files: [{ name: 'a.png', content: 'png' }] });
    expect((await own.finished(refused.run)).reply).toMatch(/a\.png.*files:read/);
    expect(own.calls()).toEqual([]);

    const page = await bot.ask('read the gauge', { files: [{ name: 'a.html', content: '<p>Sign in</p>' }] });
    await bot.press(page.run, 'Run it');
    expect((await bot.finished(page.run)).status).toBe('completed');
  });

  test('a file past the limit is refused without being fetched', async () => {
    const { payloads } = await slack.say({ text: 'hello' });
    const files = [{ id: 'F1', name: 'huge.csv', size: 2 ** 31, url_private_download: `${slack.apiUrl}never` }];
    const { ts } = await slack.say({ text: 'a big one' });
    const event = {
      type: 'app_mention',
      channel: 'C0GENERAL',
      ts,
      user: 'U0MEMBER',
      text: 'summarise this csv',
      files,
    };
    await slack.deliver({ ...payloads[0], event });
    expect((await bot.finished(runIdOf('C0GENERAL', ts))).reply).toMatch(/huge\.csv.*limit of 200 MB/);
  });

  test('of the store that passes at once costs no redelivery, whether or not the write took effect', async () => {
    const { client } = bot.local.engine.journal.options;
    const fates = ['refused', 'stored'];
    const failMarks = (next) => async (args) => {
      const fate = args.input.Item?.pk?.S === 'open' && fates.shift();
      if (!fate) return next(args);
      if (fate === 'stored') await next(args);
      throw new Error('The store is throttling.');
    };
    await bot.local.driver.idle();
    client.middlewareStack.add(failMarks, { step: 'initialize', name: 'failMarks' });
    const { status, channel, ts } = await slack.say({ channel: 'dm', text: 'read the gauge' });
    client.middlewareStack.remove('failMarks');
    expect([status, fates]).toEqual([200, []]);
    expect((await bot.finished(runIdOf(channel, ts))).status).toBe('completed');
    expect(bot.calls(runIdOf(channel, ts))).toHaveLength(1);
  });

  test.each(['http', 'socket'] as const)(
    'of the store is not acknowledged over %s, and the retry runs',
    async (transport) => {
      let isBroken = true;
      const own = await probeBot({
        transport,
        adapt(parts) {
          const failPuts = (next) => (args) =>
            isBroken && args.input.TableName === 'journal' ? Promise.reject(new Error('disk full')) : next(args);
          parts.dynamo.middlewareStack.add(failPuts, { step: 'initialize' });
          return parts;
        },
      });
      Object.assign(own.slack.settings, { ackTimeoutMs: 700, retryDelaysMs: [] });
      const said = await own.slack.say({ channel: 'dm', text: 'read the gauge' });
      expect(said.status).not.toBe(200);
      isBroken = false;
      expect(await listRuns(own.local.engine, {}, 5)).toEqual([]);

      own.slack.settings.ackTimeoutMs = 20_000;
      expect((await own.slack.deliver(said.payloads[0], { retryNum: 1 })).status).toBe(200);
      expect((await own.finished(runIdOf(said.channel, said.ts))).status).toBe('completed');
    },
  );
});

describe('an answer', () => {
  test('pings nobody and unfurls nothing, whatever the skill says', async () => {
    const { run } = await bot.ask('read the gauge say="<!channel> <@U0ADMIN> <https://example.org|click>"');
    expect(mentionsIn(await bot.message(run, 'answer'))).toEqual([]);
    expect(slack.calls('chat.postMessage').at(-1)?.args).toMatchObject({
      unfurl_links: 'false',
      unfurl_media: 'false',
    });
  });

  test('that is too long for a message is attached whole', async () => {
    const long = 'word '.repeat(3_000).trim();
    const { run } = await bot.ask(`read the gauge say="${long}"`);
    expect(textOf(await bot.message(run, 'answer'))).toContain(`answer-${run}.txt`);
    expect(slack.uploads().at(-1)?.bytes.toString()).toContain(long);
  });

  test('comes once through a rate limit, an outage and a lost reply', async () => {
    slack.failNext('chat.postMessage', { status: 500, afterEffect: true });
    slack.failNext('chat.postMessage', { retryAfter: 0 });
    slack.failNext('chat.update', { status: 503 });
    const run = await bot.command('/skill run probe.read');
    await bot.finished(run);
    await bot.local.driver.idle();
    const tags = slack.workspace.messages.flatMap(({ metadata }) => metadata?.event_payload ?? []);
    expect(tags.filter((it) => it.run === run).map(({ key }) => key)).toEqual(['receipt', 'answer:1']);
  });

  test('follows a fresh receipt when the old one cannot be edited', async () => {
    slack.failNext('chat.update', { error: 'message_not_found', times: 2 });
    const run = await bot.command('/skill run probe.read');
    await bot.finished(run);
    slack.clearFaults();
    expect(textOf(await bot.message(run, 'receipt'))).toContain('Completed');
  });

  test('goes to the requester directly when the bot is not in the channel', async () => {
    const channel = slack.addChannel({ name: 'closed', kind: 'private', members: [slack.users.member] });
    const run = await bot.command('/skill run probe.read', { channel });
    expect((await bot.message(run, 'answer')).channel).toBe(slack.dm('member').id);
  });
});
