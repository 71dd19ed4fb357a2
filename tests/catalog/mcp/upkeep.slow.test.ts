import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { cli, startServer } from '../../support/cli.ts';
import { probeFolder } from '../../support/probes.ts';
import { review, unrulyServer } from './servers.ts';

const PROGRAM = `
const send = (id, body) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...body }));
require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: params?.clientInfo },
    'tools/list': { tools: [{ name: 'where', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: process.env.GRAPH_PATH ?? 'its own default' }] },
  }[method];
  if (id !== undefined) send(id, result ? { result } : { error: { code: -32601, message: 'No.' } });
});`;

const taking = (name: string) => ({ type: 'object', properties: { [name]: { type: 'string' } } });
const tracker = await unrulyServer({
  open_ticket: { inputSchema: taking('title'), act: () => ({ content: [], structuredContent: { id: 'T-7' } }) },
  close_ticket: { inputSchema: taking('id') },
});
const folder = probeFolder({ files: { 'graph.cjs': PROGRAM } });
const env = { ...folder.env, SKILLHAND_DIR: folder.dir };
const run = (...args: string[]) => cli(args, env);
const [dev] = await Promise.all([
  startServer('dev', env),
  run('skill', 'import', '--mcp', tracker.url, '--domain', 'tracker'),
]);
afterAll(() => Promise.all([dev.stop(), tracker.close()]).then(folder.remove));

test('a server is off until its variable is set, and the next command meets each edit of .env', async () => {
  const where = async () => JSON.parse((await run('skill', 'run', 'graph.where', '--yes', '--json')).stdout);
  const pinned = await run(
    'skill',
    'import',
    '--mcp-command',
    'node graph.cjs',
    '--domain',
    'graph',
    '--env',
    'GRAPH_PATH',
  );
  expect(pinned.stdout).toContain('Its skills are off until you set GRAPH_PATH');
  const off = await run('skill', 'run', 'graph.where', '--yes');
  expect(off.stderr).toMatch(/off.*GRAPH_PATH/);

  folder.write('.env', 'GRAPH_PATH=first');
  expect((await where()).data.text).toBe('first');
  folder.write('.env', 'GRAPH_PATH=second\nSKILLHAND_MODEL=another');
  expect((await where()).data.text).toBe('second');
  expect(dev.output()).toContain('SKILLHAND_MODEL has changed in .env. Restart');
  folder.write('.env', '');
});

test('an undo is approved and audited as the call that it makes', async () => {
  review(folder.dir, 'tracker', {
    'tools.open_ticket.undo': { tool: 'close_ticket', input: { id: '{{ output.result.id }}' } },
  });
  const opened = await run('skill', 'run', 'tracker.open_ticket', '--input', '{"title":"Printer"}', '--yes', '--json');
  const { stdout, stderr } = await run('project', 'undo', JSON.parse(opened.stdout).run);
  expect(stdout + stderr).toMatch(/\(undo, by close_ticket\)\s+\{"id":"T-7"\}/);
  const [, undo] = /project resume (\w+)/.exec(stdout + stderr) ?? [];
  await run('project', 'resume', undo, '--yes');

  expect(tracker.calls.at(-1)).toMatchObject({ name: 'close_ticket', arguments: { id: 'T-7' } });
  const audit = (await run('audit', 'show', undo)).stdout;
  expect(audit).toMatch(
    /Undo +open_ticket: undo of tracker\.open_ticket@\S+ completed, by close_ticket \{"id":"T-7"\}/,
  );
  expect(audit).not.toContain('Printer');
});

test('an undo whose mapping is edited after it was shown is not sent on that approval', async () => {
  const opened = await run('skill', 'run', 'tracker.open_ticket', '--input', '{"title":"Lamp"}', '--yes', '--json');
  const asked = await run('project', 'undo', JSON.parse(opened.stdout).run);
  const [, undo] = /project resume (\w+)/.exec(asked.stdout + asked.stderr) ?? [];
  const before = tracker.calls.length;
  review(folder.dir, 'tracker', { 'tools.open_ticket.undo.input.id': 'T-1' });
  const { stdout, stderr } = await run('project', 'resume', undo, '--yes');
  expect(tracker.calls.slice(before)).toEqual([]);
  expect(stdout + stderr).toMatch(
    /\(undo, by close_ticket\)\s+\{"id":"T-1"\}\s+This has changed since it was approved/,
  );
  await run('project', 'resume', undo, '--yes');
  expect(tracker.calls.slice(before)).toMatchObject([{ name: 'close_ticket', arguments: { id: 'T-1' } }]);
});

test('an undo that lacks a value fails before anyone is asked', async () => {
  review(folder.dir, 'tracker', { 'tools.open_ticket.undo.input.id': '{{ output.result.idd }}' });
  const opened = await run('skill', 'run', 'tracker.open_ticket', '--input', '{"title":"Desk"}', '--yes', '--json');
  const { status, stdout, stderr } = await run('project', 'undo', JSON.parse(opened.stdout).run);
  expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(/result\.idd has no value.*mend undo\.input/)]);
});

test('a warning names its tool', async () => {
  expect((await run('skill', 'check')).stdout).toMatch(/mcp\.yaml:\d+: tools\.close_ticket\.description: is too vague/);
});

test('an import fails by name when the server has changed or dropped the tool of an undo', async () => {
  tracker.tools.close_ticket.inputSchema = taking('ticket_id');
  const renamed = await run('skill', 'import', '--domain', 'tracker');
  expect(renamed.stdout).toMatch(/Broken: tracker\.open_ticket.*\n.*gives id, but close_ticket takes only ticket_id/);
  expect(renamed.stdout).not.toContain('Unchanged');

  review(folder.dir, 'tracker', { 'tools.open_ticket.undo.input': { ticket_id: '{{ output.result.id }}' } });
  delete tracker.tools.close_ticket;
  const dropped = await run('skill', 'import', '--domain', 'tracker');
  expect(dropped.stdout).toContain('The undo of tracker.open_ticket calls it');
  expect(dropped.stdout).not.toContain('your edits');
  expect([renamed.status, dropped.status]).toEqual([1, 1]);
});

test('a wrong path is told with its status', async () => {
  const server = createServer((_, response) => response.writeHead(404).end('nope')).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  const { stderr } = await run(
    'skill',
    'import',
    '--mcp',
    `http://127.0.0.1:${server.address().port}/x`,
    '--domain',
    'lost',
  );
  expect(stderr).toContain('HTTP 404');
});
