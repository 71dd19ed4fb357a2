import { describe, expect, test } from 'vitest';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { connectBolt, openWorkspace } from '../../support/bolt-app.ts';

const plain = (text: string) => ({ type: 'plain_text' as const, text });
const approve = {
  type: 'actions',
  elements: [{ type: 'button', action_id: 'approve', text: plain('Approve'), value: 'r1' }],
};
const input = (id: string, element: object, optional = false) => ({
  type: 'input',
  block_id: id,
  label: plain(id.toUpperCase()),
  optional,
  element: { action_id: 'value', ...element },
});
const options = ['a', 'b'].map((value) => ({ text: plain(`Option ${value}`), value }));
const form = {
  type: 'modal' as const,
  callback_id: 'form',
  title: plain('Form'),
  submit: plain('Run'),
  blocks: [
    input('name', { type: 'plain_text_input' }),
    input('count', { type: 'number_input', is_decimal_allowed: false, initial_value: '2' }),
    input('kind', { type: 'static_select', options }, true),
    input('flags', { type: 'checkboxes', options }, true),
    input('day', { type: 'datepicker' }, true),
    input('who', { type: 'users_select' }, true),
    input('where', { type: 'conversations_select' }, true),
    input('table', { type: 'file_input' }, true),
  ],
};

describe.each(['http', 'socket'] as const)('over %s', (transport) => {
  async function start() {
    const { slack, client } = await openWorkspace();
    return { slack, client, app: await connectBolt(slack, transport) };
  }

  test('a channel mention arrives twice, a DM once, and an edit as a change and a second mention', async () => {
    const { slack, app } = await start();
    const seen: string[] = [];
    app.event(
      'app_mention',
      async ({ event }) => void seen.push(`mention ${event.ts}${event.edited ? ' edited' : ''}`),
    );
    app.message(async ({ message }) => void seen.push(`${message.channel_type} ${message.subtype ?? message.ts}`));

    const mention = await slack.say({ text: '@skillhand hello' });
    await slack.say({ channel: 'dm', text: '@skillhand sum', files: [{ name: 'a.csv', content: 'n\n1' }] });
    await slack.edit({ message: mention, text: '@skillhand again' });
    await slack.waitFor(() => seen.length === 5);

    expect(mention.acks.map(({ status }) => status)).toEqual([200, 200]);
    expect(seen.sort()).toEqual([
      `channel ${mention.ts}`,
      'channel message_changed',
      'im file_share',
      `mention ${mention.ts}`,
      `mention ${mention.ts} edited`,
    ]);
  });

  test("a command's ack shows only to its user, and a click's response replaces the message", async () => {
    const { slack, app } = await start();
    app.command('/project', ({ ack, command }) => ack({ text: command.text, blocks: [approve] }));
    app.action('approve', async ({ ack, body, respond }) => {
      await ack();
      await respond(`Approved by ${body.user.id}`);
    });

    await slack.command({ command: '/project', text: 'run x' });
    const [message] = slack.ephemerals('member');
    expect(message?.text).toBe('run x');
    expect(slack.messages('general')).toEqual([]);
    await expect(slack.click({ user: 'admin', message, label: 'Approve' })).rejects.toThrow('sees no such message');

    await slack.click({ message, label: 'Approve' });
    await slack.waitFor(() => slack.calls('response_url').length);
    expect(slack.ephemerals().map(textOf)).toEqual(['Approved by U0MEMBER']);
  });

  test('a shortcut opens a form that stays open on errors and delivers every kind of field', async () => {
    const { slack, app } = await start();
    let values: unknown;
    app.shortcut('run_template', async ({ ack, client, shortcut }) => {
      await client.views.open({ trigger_id: shortcut.trigger_id, view: form });
      await ack();
    });
    app.view('form', async ({ ack, view }) => {
      values = view.state.values;
      if (view.state.values.name?.value?.value === 'taken')
        await ack({ response_action: 'errors', errors: { name: 'In use' } });
      else await ack();
    });
    await slack.shortcut({ message: await slack.say({ text: 'disk full' }), callbackId: 'run_template' });

    const incomplete = await slack.submit({ values: { count: 1.5 } });
    expect(Object.keys(incomplete.errors)).toEqual(['name', 'count']);
    expect(values).toBeUndefined();
    expect((await slack.submit({ values: { NAME: 'taken' } })).errors).toEqual({ name: 'In use' });

    const table = [{ name: 'a.csv', content: 'n\n1' }];
    await slack.submit({
      values: { name: 'x', kind: 'Option b', flags: ['a'], day: '2026-01-02', who: 'admin', where: 'ops', table },
    });
    expect(slack.modal()).toBeUndefined();
    expect(values).toMatchObject({
      count: { value: { value: '2' } },
      kind: { value: { selected_option: { value: 'b' } } },
      flags: { value: { selected_options: [{ value: 'a' }] } },
      day: { value: { selected_date: '2026-01-02' } },
      who: { value: { selected_user: 'U0ADMIN' } },
      where: { value: { selected_conversation: 'C0OPS' } },
      table: { value: { files: [{ name: 'a.csv', size: 3 }] } },
    });
  });

  test('opening the App Home lets the app publish one for that user alone', async () => {
    const { slack, app } = await start();
    app.event('app_home_opened', async ({ client, event }) => {
      await client.views.publish({ user_id: event.user, view: { type: 'home', blocks: [approve] } });
    });
    await slack.openHome('admin');
    expect(textOf(await slack.waitFor(() => slack.home('admin')))).toBe('[Approve]');
    expect(slack.home('member')).toBeUndefined();
  });
});

test.each([
  ['a < b && c > d', 'a &lt; b &amp;&amp; c &gt; d'],
  ['ping example.org', 'ping <http://example.org|example.org>'],
  ['see https://example.org/?a=1&b=2.', 'see <https://example.org/?a=1&amp;b=2|example.org/?a=1&amp;b=2>.'],
  ['mail admin@example.com', 'mail <mailto:admin@example.com|admin@example.com>'],
  ['@admin @ops @here @nobody #ops', '<@U0ADMIN> <!subteam^S0OPS|@ops> <!here> @nobody <#C0OPS|ops>'],
  ['<!channel> sales.csv', '&lt;!channel&gt; sales.csv'],
])('typing %s is stored as %s', async (typed, stored) => {
  const { slack } = await openWorkspace();
  expect((await slack.say({ text: typed })).message.text).toBe(stored);
});

test("another bot's message carries a bot id, and a partner's carries their team and file stubs", async () => {
  const { slack } = await openWorkspace();
  const alert = await slack.say({ user: 'monitor', channel: 'ops', text: 'disk full' });
  const shared = await slack.say({ user: 'external', channel: 'partners', files: [{ name: 'a.txt', content: 'a' }] });
  expect(alert.payloads).toMatchObject([{ event: { bot_id: 'B0MONITOR' } }]);
  expect(shared.payloads).toMatchObject([
    { is_ext_shared_channel: true, event: { user_team: 'T0PARTNER', files: [{ file_access: 'check_file_info' }] } },
  ]);
  expect(JSON.stringify(shared.payloads)).not.toContain('url_private');
});
