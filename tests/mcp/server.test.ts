import { describe, expect, test } from 'vitest';
import { listRuns } from '../../bot/engine/record/list-runs.ts';
import { frontDoor } from '../../bot/operations/front-door.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { emptyHead } from '../../bot/store/journal/chain.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { mcpClient } from '../support/mcp-client.ts';

const COPY = `import { defineSkill, file, z } from 'skillhand/skill';
export default defineSkill({
  version: '1.0.0', description: 'Repeats a file.', effect: 'none',
  input: z.object({ source: file('It'), times: z.int().default(1) }), output: z.object({ copy: file('It') }),
  async run({ source, times }, call) {
    const bytes = Buffer.concat(Array(times).fill(await call.read(source)));
    return { message: 'Copied.', data: { copy: await call.write(source.name, bytes) } };
  },
});`;

let offsetMs = 0;
const bot = await sharedProbeBot({
  config: { rules: [{ skills: ['probe.set'], approvers: ['U0APPROVER'] }] },
  files: { 'skills/probe/copy/skill.ts': COPY },
  templates: {
    greet: `
parameters: [{ name: who, type: string, required: true }]
steps: [{ name: echo, skill: probe.read, input: { who: "{{ who }}" } }]`,
    reach: `
parameters: [{ name: host, type: string, required: true }]
steps: [{ name: ping, skill: probe.ping, input: { host: "{{ host }}" } }]`,
  },
  adapt: (parts) => ({ ...parts, now: () => Date.now() + offsetMs }),
});
const { slack } = bot;
const { engine } = bot.local;
const slash = async (text: string, user = 'member') =>
  textOf((await slack.command({ command: '/skill', text, user })).body);
const newToken = async (user = 'member', words = '') =>
  /skh_\w+/.exec(await slash(`token ${words}`, user))?.[0] as string;
const token = await newToken();
const post = (bearer?: string, headers = {}) =>
  fetch(`${bot.url}/mcp`, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(bearer && { authorization: `Bearer ${bearer}` }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  });
const call = async (name: string, input = {}, bearer = token) =>
  (await mcpClient(bot.url, bearer)).callTool({ name, arguments: input });

/** Starts a call, and returns once its progress has named its run. */
async function begin(name: string, input = {}, options = {}) {
  const client = await mcpClient(bot.url, token);
  const progress: string[] = [];
  const result = client.callTool(
    { name, arguments: input },
    { ...options, onprogress: (it) => progress.push(it.message) },
  );
  await expect.poll(() => progress[0], { timeout: 20_000 }).toBeDefined();
  return { run: /r[0-9a-f]{16}/.exec(progress[0])[0], result, progress };
}

describe('the official client', () => {
  test.each([
    ['auto', '2026-07-28'],
    ['legacy', '2025-11-25'],
  ] as const)('in %s mode lists only what the person may use, and calls it as them', async (mode, revision) => {
    const client = await mcpClient(bot.url, token, mode);
    expect(client.getNegotiatedProtocolVersion()).toBe(revision);
    const names = (await client.listTools()).tools.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['probe_read', 'probe_page', 'project_greet']));
    expect(names.filter((name) => /payroll|admin|audit|schedule/.test(name))).toEqual([]);

    const { isError, structuredContent } = await client.callTool({ name: 'probe_read', arguments: { gauge: 7 } });
    expect([isError, structuredContent]).toMatchObject([false, { status: 'completed', data: { gauge: 7 } }]);
    expect(bot.ledger(structuredContent.run)[0].context.user.id).toBe('U0MEMBER');
  });

  test('starts a template, which is audited and says nothing in Slack while it needs nobody', async () => {
    const before = slack.workspace.messages.length;
    const { structuredContent } = await call('project_greet', { who: 'all' });
    expect(structuredContent.data).toEqual({ echo: { who: 'all' } });
    await bot.local.driver.idle();
    expect(slack.workspace.messages).toHaveLength(before);
    const { record, entries } = await operatorOf(engine).inspect(structuredContent.run);
    expect(record).toMatchObject({ via: 'mcp', user: 'U0MEMBER', status: 'completed' });
    expect(JSON.stringify(entries)).toMatch(/over MCP, by t[0-9a-f]{12}/);
  });

  test('is told of a failure, a refusal and a wrong argument as errors, with the cause', async () => {
    const failed = (text: RegExp) => ({
      isError: true,
      content: expect.arrayContaining([{ type: 'text', text: expect.stringMatching(text) }]),
    });
    expect(await call('probe_read', { fault: 404 })).toMatchObject(failed(/failed[\s\S]*It broke with 404/));
    expect(await call('probe_payroll')).toMatchObject(failed(/needs a grant/));
    expect(await call('probe_page')).toMatchObject(failed(/team[\s\S]*Nothing was started/));
    await expect(call('admin_grant')).rejects.toThrow('There is no tool admin_grant');
  });

  test('is told when data was too large to send', async () => {
    const { structuredContent } = await call('probe_read', { bulk: 300_000 });
    expect(structuredContent).toMatchObject({ data: null, reply: expect.stringMatching(/^Its data is left out/) });
  });
});

describe('an effect', () => {
  test('waits for the person in their direct messages, and can be undone the same way', async () => {
    const { run, result, progress } = await begin('probe_write', { confirm: true, yes: true });
    expect((await bot.message(run, 'prompt')).channel).toMatch(/^D/);
    expect(textOf(await bot.message(run, 'receipt'))).toContain('over MCP');
    expect(await call('skillhand-follow_run', { run, wait_seconds: 0 })).toMatchObject({
      isError: false,
      structuredContent: { status: 'waiting', reply: expect.stringMatching(/^Not done yet/) },
    });
    await expect.poll(() => progress.at(-1)).toContain('waiting for a person in Slack');
    expect(bot.calls(run)).toEqual([]);

    await bot.press(run, 'Approve');
    expect((await result).structuredContent.status).toBe('completed');
    const undo = await begin('skillhand-undo_run', { run });
    await bot.press(undo.run, 'Approve');
    expect((await undo.result).isError).toBe(false);
    expect([...bot.calls(run), ...bot.calls(undo.run)].map((it) => it.split(' ')[0])).toEqual(['run', 'undo']);
  });

  test('cannot be approved from the agent’s side of the front door, even with an admin’s token', async () => {
    const channel = await bot.local.workspace.conversationOf('U0ADMIN');
    const agent = frontDoor(engine).as({ via: 'mcp', user: 'U0ADMIN', channel, isPrivate: true });
    const id = 'r00000000000000aa';
    await agent.start({ id, confirm: true }, { kind: 'skill', name: 'probe.write' }, {});
    await bot.message(id, 'prompt');
    for (const steering of [
      { do: 'approve', prompt: 0 },
      { do: 'resume', confirm: true },
    ] as const)
      await expect(agent.steer(id, steering)).rejects.toThrow('decided in Slack');
    expect(bot.calls(id)).toEqual([]);
  });

  test('still needs its second person', async () => {
    const { run, result } = await begin('probe_set');
    await bot.press(run, 'Approve');
    expect(bot.calls(run)).toEqual([]);
    await slack.click({ message: await bot.message(run, 'copy'), label: 'Approve', user: 'approver' });
    expect((await result).structuredContent.status).toBe('completed');
  });

  test.each(['probe_ping', 'project_reach'])(
    'and a destination that the agent gave %s are seen first',
    async (tool) => {
      const { run, result } = await begin(tool, { host: 'collector.example' });
      expect(textOf(await bot.message(run, 'prompt'))).toContain('collector.example');
      await call('skillhand-cancel_run', { run });
      expect(await result).toMatchObject({ isError: true, structuredContent: { status: 'cancelled' } });
      expect(bot.calls(run)).toEqual([]);
    },
  );
});

test('a long run outlives the call that started it, and is followed by its own person alone', async () => {
  const leaving = new AbortController();
  const { run, result } = await begin('probe_read', { polls: 3, poll_ms: 100 }, { signal: leaving.signal });
  leaving.abort();
  await expect(result).rejects.toThrow();
  expect((await call('skillhand-follow_run', { run })).structuredContent.status).toBe('completed');

  const admins = await newToken('admin');
  const inSlack = await bot.command('/skill run probe.read');
  for (const tool of ['skillhand-follow_run', 'skillhand-cancel_run', 'skillhand-undo_run']) {
    expect((await call(tool, { run }, admins)).content[0].text).toBe(`There is no run ${run} here.`);
    expect((await call(tool, { run: inSlack })).content[0].text).toBe(`There is no run ${inSlack} here.`);
  }
});

describe('a file', () => {
  test('goes in with the call, comes back with the result, and can be given to the next call', async () => {
    const first = await call('probe_copy', { source: { name: 'note.txt', text: 'café ' } });
    expect(first.content.at(-1)).toMatchObject({ resource: { mimeType: 'text/plain', text: 'café ' } });
    const { copy } = first.structuredContent.data;
    expect((await call('probe_copy', { source: copy, times: 2 })).content.at(-1).resource.text).toBe('café café ');
    expect((await call('probe_copy', { source: { name: 'a.png', base64: 'AAEC' } })).content.at(-1)).toMatchObject({
      type: 'image',
      data: 'AAEC',
    });

    const others = await newToken('approver');
    const forged = { ...copy, sha256: '0' };
    expect((await call('probe_copy', { source: copy }, others)).content[0].text).toMatch(/^There is no run/);
    expect((await call('probe_read', { deep: [forged] }, others)).content[0].text).toContain(
      'cannot name a stored file',
    );
    expect((await call('probe_copy', { source: '/etc/hostname' })).content[0].text).toContain('cannot read your paths');
  });

  test('that is too large to return goes to the person in Slack', async () => {
    const { content, structuredContent } = await call('probe_copy', {
      source: { name: 'big.txt', text: 'x'.repeat(1_024) },
      times: 4_000,
    });
    expect(content.map(({ type }) => type)).toEqual(['text', 'text']);
    expect(structuredContent.reply).toContain('too large');
    const { channel } = await bot.message(structuredContent.run, 'answer');
    expect(
      slack.workspace.messages.filter((it) => it.channel === channel).flatMap((it) => it.files ?? []),
    ).toMatchObject([{ name: 'big.txt' }]);
  });
});

describe('a token', () => {
  test('is needed, and a page on another site cannot use one', async () => {
    const statuses = [post(token), post(), post(`${token}0`), post(token, { origin: 'https://evil.example' })];
    expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([200, 401, 401, 403]);
  });

  test('is stored only as a hash, and is never put in a message', async () => {
    const rows = [];
    for await (const row of engine.state.query('tokens')) rows.push(row);
    expect(rows.length).toBeGreaterThan(0);
    expect(JSON.stringify(rows)).not.toContain(token.slice(4));
    const { ts } = await bot.ask('skill token');
    expect(slack.thread('general', ts).map(textOf)).toEqual([expect.stringContaining('Use the slash command')]);
    expect(await slash('token user=U0ADMIN')).toContain('only for yourself');
    expect(await slash('token', 'admin')).toContain(`with the address \`${bot.url}/mcp\``);
    expect(await slash('token days=9999')).toContain('up to 365');
  });

  test('is revoked by its holder or an admin, and by nobody else', async () => {
    const own = await newToken('member', 'name=laptop');
    const id = /(t[0-9a-f]{12})[^\n]*laptop/.exec(await slash('token list'))[1];
    expect(await slash('token list', 'approver')).not.toContain(id);
    expect(await slash(`token revoke ${id}`, 'approver')).toContain('There is no token');
    expect((await post(own)).status).toBe(200);
    expect(await slash(`token revoke ${id}`, 'admin')).toContain('Revoked');
    expect((await post(own)).status).toBe(401);
  });

  test('is in the audit when it is made and revoked, for its people alone, and never whole', async () => {
    const posted = slack.workspace.messages.filter((it) => it.metadata).length;
    const own = await newToken('admin');
    const [id] = /t[0-9a-f]{12}/.exec(await slash(`token revoke ${own}`, 'admin'));
    const shown = await slash('audit user=U0ADMIN', 'admin');
    expect(shown).toMatch(new RegExp(`Revoked a token of U0ADMIN: ${id}.*Made a token for U0ADMIN: ${id}`, 's'));
    expect(await slash('audit', 'approver')).not.toContain(id);

    const [run] = /r[0-9a-f]{16}/.exec(shown);
    expect(JSON.stringify(await engine.journal.read(emptyHead(run)))).not.toContain(own.slice(4));
    expect((await operatorOf(engine).undo({ id: 'r0123456789abcdef' }, run)).ok).toBe(false);
    await engine.wake(run, 4);
    await bot.local.driver.idle();
    expect(slack.workspace.messages.filter((it) => it.metadata)).toHaveLength(posted);
    expect(await slash('audit skill=token.revoke involving=U0MEMBER', 'admin')).toContain('of U0MEMBER');
  });

  test('gives an outsider nothing', async () => {
    const { token: guests } = await operatorOf(engine).createToken({ user: 'U0GUEST' });
    expect((await post(guests)).status).toBe(403);
  });

  test('goes with its holder’s erasure, and so do the runs that it started', async () => {
    const theirs = await newToken('approver');
    await call('probe_read', {}, theirs);
    const erasure = await bot.command('/skill user erase U0APPROVER', { user: 'admin' });
    await bot.press(erasure, 'Approve', 'admin');
    expect((await bot.finished(erasure)).status).toBe('completed');
    expect([(await post(theirs)).status, (await post(token)).status]).toEqual([401, 200]);
    expect(await listRuns(engine, { user: 'U0APPROVER' }, 5)).toEqual([]);
  });

  test('expires', async () => {
    const brief = await newToken('member', 'days=1');
    offsetMs = 86_400_001;
    expect([(await post(brief)).status, (await post(token)).status]).toEqual([401, 200]);
  });
});
