import { describe, expect, test } from 'vitest';
import { mentionsIn, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

let offsetMs = 0;
const asking = (rest: string) =>
  `steps: [{ name: ack, ask: { question: Yours?, to: "@approvers", timeout: 15m }, ${rest} }]`;
const bot = await sharedProbeBot({
  adapt: (parts) => ({ ...parts, now: () => Date.now() + offsetMs }),
  templates: {
    page: `
parameters: [{ name: who, default: U0APPROVER }, { name: title, default: "<!channel> *now*" }]
steps:
  - name: ack
    ask: { question: "<https://a.example|Look>: {{ title }}", type: boolean, to: "{{ who }}", timeout: 15m }
    on_error: skip
  - name: next
    if: steps.ack.status == 'skipped'
    ask: { question: Nobody took it. Who will?, to: [admins] }
reply: "{{ steps.ack.by | default: steps.next.by }} has it: {{ steps.ack.output.value }}{{ steps.next.output.value }}"`,
    told: 'parameters: [{ name: lead, type: user }]\nsteps: [{ name: a, skill: probe.read }]\nreply: "<https://a.example|Log> for {{ lead }}"',
    passes: 'steps: [{ name: b, template: told, input: { lead: U0ADMIN } }]\nreply: "*Done.* {{ steps.b.message }}"',
    hurried:
      'parameters: [{ name: within }]\nsteps: [{ name: a, skill: probe.read }, { name: q, needs: [a], ask: { question: Yes?, timeout: "{{ within }}" }, on_error: skip }]',
    fails: asking('max_retries: 1'),
    assumes: `${asking('fallback: { value: { value: maybe } }')}\nreply: "{{ steps.ack.output.value }}"`,
    calls: asking('fallback: { skill: probe.read, input: { say: Called. } }'),
    healthy: `
parameters: [{ name: fault }, { name: state, default: ok }]
steps:
  - name: check
    skill: probe.read
    input: { fault: "{{ fault }}", times: 2, state: "{{ state }}" }
    until: output.state == 'ok'
    every: 1m
    max_tries: 3
  - { name: then, skill: probe.read, input: { saw: "{{ steps.check.output.state }}" } }`,
    digest: `
parameters: [{ name: items, type: list }, { name: lead, type: user }]
steps:
  - name: post
    skill: slack.send_notification
    input:
      to: "#ops"
      text: |
        *For* {{ lead }} and <@U0APPROVER>:
        {% for item in items %}
        • {{ item }}
        {% endfor %}
reply: "Told {{ steps.post.output.channel }}: <https://a.example|{{ items.last }}>"`,
  },
});
const { slack } = bot;
slack.addChannel({ name: 'backstage', kind: 'private', members: [slack.users.member, slack.users.bot] });

async function pass(minutes: number, run: string) {
  await bot.local.driver.idle();
  offsetMs += minutes * 60_000;
  bot.local.driver.wake(run);
  await bot.local.driver.idle();
}

describe('a question to someone else', () => {
  test('mentions them alone, and takes no answer from the requester or an admin', async () => {
    const run = await bot.command('/project run page');
    const question = await bot.message(run, 'prompt');
    expect(mentionsIn(question)).toEqual(['U0APPROVER']);
    expect(question.blocks[0].text.text).toContain('<https://a.example|Look>: &lt;!channel&gt;');
    for (const user of ['member', 'admin']) await bot.press(run, 'Yes', user);
    await slack.say({ threadTs: question.thread_ts, text: 'yes' });
    await bot.reply(run, 'yes', 'admin');
    expect(textOf(slack.workspace.messages.at(-1))).toContain('Only those whom this question was put to');
    expect((await bot.outcome(run)).status).toBe('waiting');

    await bot.press(run, 'No', 'approver');
    expect((await bot.finished(run)).reply).toBe('U0APPROVER has it: false');
    expect(mentionsIn(await bot.message(run, 'answer'))).toEqual(['U0APPROVER']);
  });

  test('reaches them outside the channel, where a reply in its thread answers it', async () => {
    const run = await bot.command('/project run page', { channel: 'backstage' });
    await bot.outcome(run);
    const copy = slack.workspace.messages.findLast(({ channel }) => channel === slack.dm('approver').id);
    await slack.say({ user: 'approver', channel: copy.channel, threadTs: copy.ts, text: "yes, I'll take it" });
    expect((await bot.finished(run)).reply).toBe('U0APPROVER has it: true');
  });

  test.for(['general', 'backstage'])(
    'asked in #%s, waits in their App Home alone, and is answered there',
    async (channel) => {
      const homeOf = async (user: string) => {
        await slack.openHome(user);
        return textOf({ blocks: slack.home(user)?.blocks });
      };
      const run = await bot.command('/project run page title=Checkout', { channel });
      await bot.outcome(run);
      for (const user of ['member', 'admin']) expect(await homeOf(user)).not.toContain('Checkout');
      expect(await homeOf('approver')).toMatch(/Waiting for you.*Checkout/s);

      await slack.click({ view: slack.home('approver'), label: 'Yes' });
      expect((await bot.finished(run)).reply).toBe('U0APPROVER has it: true');
      expect(await homeOf('approver')).not.toContain('Checkout');
    },
  );

  test('escalates once its time is up, across a restart, and a late answer is not taken', async () => {
    const run = await bot.command('/project run page');
    const first = structuredClone(await bot.message(run, 'prompt'));
    await pass(14, run);
    expect((await bot.view(run))?.steps.ack?.status).toBe('waiting');
    await bot.restart();
    await pass(2, run);
    expect(mentionsIn(await bot.message(run, 'prompt'))).toEqual(['U0ADMIN']);
    expect(textOf(slack.workspace.messages.find(({ ts }) => ts === first.ts))).toContain('No longer open');
    await bot.reply(run, 'me', 'admin');
    expect(await bot.finished(run)).toMatchObject({
      status: 'completed',
      reply: 'ack was skipped: Nobody answered within 15m.\nU0ADMIN has it: me',
    });
  });

  test('escalates at once if it names nobody', async () => {
    const { steps } = await bot.outcome(await bot.command('/project run page who=@gone'));
    expect(steps).toMatchObject({
      ack: { message: expect.stringContaining('@gone is nobody') },
      next: { status: 'waiting' },
    });
  });

  test.for([
    ['fails', 2, 'failed', 'ack failed: Nobody answered within 15m.'],
    ['assumes', 1, 'completed', 'maybe'],
    ['calls', 1, 'completed', 'Called.'],
  ])('that nobody answers %s as its step says', async ([template, times, status, reply]) => {
    const run = await bot.command(`/project run ${template}`);
    for (let turn = 0; turn < times * 2; turn++) await pass(16, run);
    expect(await bot.finished(run)).toMatchObject({ status, reply: expect.stringContaining(reply) });
    const asked = slack.workspace.messages.filter(
      ({ metadata }) => metadata?.event_payload.run === run && metadata.event_payload.key.startsWith('prompt'),
    );
    expect(asked).toHaveLength(times);
  });
});

describe('until', () => {
  test('waits out a service that is down, with no worker on the run between tries', async () => {
    const run = await bot.command('/project run healthy fault=503');
    await pass(0.5, run);
    expect(bot.calls(run)).toEqual(['run check']);
    expect((await bot.view(run))?.steps.check).toMatchObject({
      status: 'running',
      message: expect.stringMatching(/^Try 1 of 3/),
    });
    for (const minutes of [1, 1]) await pass(minutes, run);
    expect((await bot.finished(run)).steps.then?.output).toEqual({ saw: 'ok' });
  });

  test.for([
    ['state=down', 3, /did not hold in 3 tries/],
    ['fault=400', 1, /broke with 400/],
  ])('with %s fails after %i tries', async ([given, tries, message]) => {
    const run = await bot.command(`/project run healthy ${given}`);
    for (const minutes of [1, 1, 1]) await pass(minutes, run);
    expect(await bot.finished(run)).toMatchObject({ status: 'failed', reply: expect.stringMatching(message) });
    expect(bot.calls(run)).toEqual(Array(tries).fill('run check'));
  });
});

test("a message and a reply keep their author's markup, and of the values only a person is a mention", async () => {
  const run = await bot.command('/project run digest lead=U0ADMIN items=U0GUEST items="<!here> *x*"');
  await bot.press(run, 'Approve');
  const posted = slack.workspace.messages.findLast(({ channel }) => channel === 'C0OPS');
  expect(posted.blocks[0].text.text.trim()).toBe(
    '*For* <@U0ADMIN> and <@U0APPROVER>:\n• U0GUEST\n• &lt;!here&gt; *\u200bx*',
  );
  expect((await bot.message(run, 'answer')).blocks[0].text.text).toBe(
    'Told <#C0OPS>: <https://a.example|&lt;!here&gt; *x*>',
  );
});

test("an inner template's reply keeps its link and its mention when it is passed on", async () => {
  const answer = await bot.message(await bot.command('/project run passes'), 'answer');
  expect(answer.blocks[0].text.text).toBe('*Done.* <https://a.example|Log> for <@U0ADMIN>');
});

test('a wait that a parameter spoils is refused before any step runs', async () => {
  const { id, status, reply } = await bot.run('hurried', { within: '5' });
  expect([status, reply, bot.calls(id)]).toEqual(['failed', expect.stringContaining('"5" is not a duration'), []]);
});
