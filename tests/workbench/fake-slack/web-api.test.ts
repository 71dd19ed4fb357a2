import { expect, test } from 'vitest';
import { mentionsIn } from '../../../bot/workbench/fake-slack/index.ts';
import { openWorkspace } from '../../support/bolt-app.ts';

const channel = 'C0GENERAL';
const plain = (text: string) => ({ type: 'plain_text' as const, text });
const section = (text: string) => ({ type: 'section', text: { type: 'mrkdwn', text } });
const button = (more: object = {}) => ({ type: 'button', text: plain('Go'), ...more });
const x = (length: number) => 'x'.repeat(length);
const many = <T>(length: number, item: T) => Array.from({ length }, () => item);
const table = (rows: number, columns: number) => ({
  type: 'table',
  rows: many(rows, many(columns, { type: 'raw_text', text: 'x' })),
});
const refusal = (call: Promise<unknown>) =>
  call.then(
    () => 'accepted',
    (error) => error.data?.error ?? error.code,
  );

test.each<[string, number, (size: number) => object[], string?]>([
  ['blocks', 50, (n) => many(n, { type: 'divider' })],
  ['section characters', 3000, (n) => [section(x(n))]],
  ['fields', 10, (n) => [{ type: 'section', fields: many(n, plain('x')) }]],
  ['header characters', 150, (n) => [{ type: 'header', text: plain(x(n)) }]],
  ['context elements', 10, (n) => [{ type: 'context', elements: many(n, plain('x')) }]],
  ['buttons', 25, (n) => [{ type: 'actions', elements: many(n, button()) }]],
  ['button label characters', 75, (n) => [{ type: 'actions', elements: [button({ text: plain(x(n)) })] }]],
  ['button value characters', 2000, (n) => [{ type: 'actions', elements: [button({ value: x(n) })] }]],
  ['uses of an action id', 1, (n) => [{ type: 'actions', elements: many(n, button({ action_id: 'a' })) }]],
  ['uses of a block id', 1, (n) => many(n, { type: 'divider', block_id: 'a' })],
  ['table rows', 100, (n) => [table(n, 1)]],
  ['table columns', 20, (n) => [table(1, n)]],
  [
    'table characters',
    10_000,
    (n) => [{ type: 'table', rows: [x(1), x(n - 1)].map((text) => [{ type: 'raw_text', text }]) }],
  ],
  ['tables', 1, (n) => many(n, table(1, 1)), 'invalid_attachments'],
  [
    'Markdown characters',
    12_000,
    (n) => [x(1), x(n - 1)].map((text) => ({ type: 'markdown', text })),
    'msg_blocks_too_long',
  ],
])('%s: %i are accepted and one more is refused', async (_what, limit, blocks, code = 'invalid_blocks') => {
  const { client } = await openWorkspace();
  const post = (size: number) =>
    refusal(client.apiCall('chat.postMessage', { channel, text: 'x', blocks: blocks(size) }));
  expect([await post(limit), await post(limit + 1)]).toEqual(['accepted', code]);
});

test("an update takes less text than a post, keeps metadata, and touches only the bot's messages", async () => {
  const { slack, client } = await openWorkspace();
  const metadata = { event_type: 'skillhand', event_payload: { run: 'r1' } };
  const asked = await slack.say({ text: 'hello' });
  const { ts = '' } = await client.chat.postMessage({ channel, thread_ts: asked.ts, text: x(4001), metadata });
  expect(await refusal(client.chat.update({ channel, ts, text: x(4001) }))).toBe('msg_too_long');
  expect(await refusal(client.chat.update({ channel, ts: asked.ts, text: 'x' }))).toBe('cant_update_message');
  await client.chat.update({ channel, ts, text: 'done' });

  const replies = (all: boolean) => client.conversations.replies({ channel, ts: asked.ts, include_all_metadata: all });
  expect((await replies(true)).messages).toMatchObject([{ reply_count: 1 }, { text: 'done', metadata }]);
  expect((await replies(false)).messages?.[1]?.metadata).toEqual({ event_type: 'skillhand' });
  expect((await client.conversations.history({ channel })).messages).toHaveLength(1);
  expect((await client.chat.getPermalink({ channel, message_ts: ts })).permalink).toContain(`thread_ts=${asked.ts}`);
  await client.chat.delete({ channel, ts });
  expect(slack.thread('general', asked.ts)).toEqual([]);
});

test('the bot cannot post where it is not a member, nor see a private channel that it is not in', async () => {
  const { slack, client } = await openWorkspace();
  const open = slack.addChannel({ name: 'open', members: ['member'] });
  const closed = slack.addChannel({ name: 'closed', kind: 'private', members: ['member'] });
  expect(await refusal(client.chat.postMessage({ channel: open.id, text: 'x' }))).toBe('not_in_channel');
  expect(await refusal(client.chat.postMessage({ channel: closed.id, text: 'x' }))).toBe('channel_not_found');
  expect(await refusal(client.chat.postEphemeral({ channel, user: 'U0EXTERNAL', text: 'x' }))).toBe(
    'user_not_in_channel',
  );

  const names = [];
  for await (const page of client.paginate('conversations.list', {
    types: 'public_channel,private_channel',
    limit: 2,
  })) {
    names.push(...(page as unknown as { channels: { name: string }[] }).channels.map(({ name }) => name));
  }
  expect(names).toEqual(['general', 'ops', 'leadership', 'partners', 'open']);
});

test('guests, partners, groups and shared channels can be told apart', async () => {
  const { client } = await openWorkspace();
  expect((await client.auth.test()).response_metadata?.scopes).toContain('files:read');
  expect(await refusal(client.auth.test({ token: 'xoxb-wrong' }))).toBe('invalid_auth');
  expect((await client.users.lookupByEmail({ email: 'guest@example.com' })).user?.is_restricted).toBe(true);
  expect((await client.users.info({ user: 'U0EXTERNAL' })).user?.team_id).toBe('T0PARTNER');
  expect((await client.users.conversations({ user: 'U0EXTERNAL' })).channels).toMatchObject([{ is_ext_shared: true }]);
  const ops = (await client.usergroups.list()).usergroups?.find(({ handle }) => handle === 'ops');
  expect((await client.usergroups.users.list({ usergroup: ops?.id ?? '' })).users).toEqual(['U0APPROVER', 'U0ADMIN']);
});

test('an upload keeps its bytes, and needs some bytes and a conversation id', async () => {
  const { slack, client } = await openWorkspace();
  const file = Buffer.from([0, 255, 13, 10, 200]);
  const upload = (channel_id: string) => refusal(client.filesUploadV2({ channel_id, file, filename: 'a.png' }));
  expect(await upload('U0MEMBER')).toBe('invalid_arguments');
  expect(await refusal(client.files.getUploadURLExternal({ filename: 'a.txt', length: 0 }))).toBe('missing_argument');
  await upload((await client.conversations.open({ users: 'U0MEMBER' })).channel?.id ?? '');
  expect(slack.uploads().map(({ bytes }) => bytes)).toEqual([file]);
  expect(slack.messages(slack.dm('member'))).toMatchObject([{ files: [{ mimetype: 'image/png' }] }]);
});

test("the bot can delete its own file once, which leaves its message, and nobody else's", async () => {
  const { slack, client } = await openWorkspace();
  await client.filesUploadV2({ channel_id: channel, content: 'mine', filename: 'a.txt' });
  const [{ id: file }] = slack.uploads();
  const { message } = await slack.say({ files: [{ name: 'b.txt', content: 'theirs' }] });

  await client.files.delete({ file });
  expect([slack.uploads(), slack.messages('general')]).toEqual([
    [],
    [expect.objectContaining({ text: '', files: [] }), message],
  ]);
  expect(await refusal(client.files.delete({ file }))).toBe('file_deleted');
  expect(await refusal(client.files.delete({ file: message.files?.[0].id }))).toBe('cant_delete_file');
});

test('a download without the token or the scope is a sign-in page with status 200', async () => {
  const { slack, client } = await openWorkspace();
  const { message } = await slack.say({ channel: 'partners', files: [{ name: 'a b.csv', content: 'n\n1' }] });
  const id = message.files?.[0]?.id ?? '';
  const { file } = await client.files.info({ file: id });
  async function download(token: string) {
    const response = await fetch(file?.url_private_download ?? '', { headers: { authorization: `Bearer ${token}` } });
    return [response.status, response.headers.get('content-type'), await response.text()];
  }
  const signIn = [200, 'text/html; charset=utf-8', expect.stringContaining('Sign in')];
  expect(await download(slack.botToken)).toEqual([200, 'text/csv', 'n\n1']);
  expect(await download('wrong')).toEqual(signIn);
  slack.settings.scopes.delete('files:read');
  expect(await download(slack.botToken)).toEqual(signIn);
  expect(await refusal(client.files.info({ file: id }))).toBe('missing_scope');
});

test('a trigger opens one valid modal in time, and a response URL works five times', async () => {
  const { slack, client } = await openWorkspace();
  const { payload } = await slack.command({ command: '/project' });
  const open = (trigger: unknown, title = 'Form') =>
    refusal(
      client.views.open({ trigger_id: String(trigger), view: { type: 'modal', title: plain(title), blocks: [] } }),
    );
  expect(await open(payload.trigger_id, x(25))).toBe('invalid_arguments');
  expect([await open(payload.trigger_id), await open(payload.trigger_id)]).toEqual([
    'accepted',
    'exchanged_trigger_id',
  ]);
  await client.views.update({
    view_id: slack.modal()?.id ?? '',
    view: { type: 'modal', title: plain('Next'), blocks: [] },
  });
  expect(slack.modal()?.title?.text).toBe('Next');
  slack.settings.triggerLifeMs = 0;
  expect(await open((await slack.command({ command: '/project' })).payload.trigger_id)).toBe('expired_trigger_id');

  const statuses = [];
  for (const body of many(6, '{"text":"x"}'))
    statuses.push((await fetch(String(payload.response_url), { method: 'POST', body })).status);
  expect(statuses).toEqual([200, 200, 200, 200, 200, 404]);
});

test('tokens in mrkdwn ping, while escaped and plain text do not', async () => {
  const { slack, client } = await openWorkspace();
  const blocks = [
    section('<!channel> &lt;!here&gt; <!date^1^{date}|then>'),
    { type: 'header', text: plain('<@U0GUEST>') },
  ];
  await client.chat.postMessage({ channel, text: '<@U0ADMIN> <!subteam^S0OPS>', blocks });
  expect(slack.pings().map(({ target }) => target)).toEqual(['U0ADMIN', 'S0OPS', 'channel']);
  expect(slack.messages('general').flatMap(mentionsIn)).toHaveLength(3);
});

test('an injected fault fails one call, before or after its effect', async () => {
  const { slack, client } = await openWorkspace();
  const post = (text: string) => client.chat.postMessage({ channel, text });
  slack.failNext('chat.postMessage', { error: 'fatal_error' });
  slack.failNext('chat.postMessage', { retryAfter: 7 });
  slack.failNext('chat.postMessage', { status: 0, afterEffect: true });
  expect(await refusal(post('refused'))).toBe('fatal_error');
  await expect(post('limited')).rejects.toMatchObject({ retryAfter: 7 });
  await expect(post('reply lost')).rejects.toThrow();
  await post('fine');
  expect(slack.messages('general').map(({ text }) => text)).toEqual(['reply lost', 'fine']);
});

test('random faults repeat for a seed', async () => {
  const { slack, client } = await openWorkspace();
  async function outcomes(seed: number) {
    slack.failRandomly({ rate: 0.5, seed });
    for (let call = 0; call < 12; call++) await refusal(client.auth.test());
    return slack
      .calls()
      .slice(-12)
      .map(({ error }) => error);
  }
  const first = await outcomes(1);
  expect(first).toContain(undefined);
  expect(await outcomes(1)).toEqual(first);
  expect(await outcomes(2)).not.toEqual(first);
});

test('a method is limited to its tier across the workspace, and posts are also limited in each channel', async () => {
  // Time nearly stands still, so that no allowance comes back during the test.
  const { slack, client } = await openWorkspace({ rateSpeed: 0.001 });
  const post = (to: string) => client.chat.postMessage({ channel: to, text: 'x' });
  for (let call = 0; call < 20; call++) await Promise.all([client.usergroups.list(), post(channel)]);
  await expect(client.usergroups.list()).rejects.toMatchObject({ retryAfter: expect.closeTo(60_000, -3) });
  await expect(post(channel)).rejects.toMatchObject({ retryAfter: expect.closeTo(1_000, -3) });
  expect(await refusal(post(slack.dm().id))).toBe('accepted');
  expect(slack.messages('general')).toHaveLength(20);
  expect(slack.tally()['usergroups.list']).toEqual({ calls: 21, limited: 1 });

  slack.settings.rateSpeed = 1e9;
  expect(await refusal(client.usergroups.list())).toBe('accepted');
});
