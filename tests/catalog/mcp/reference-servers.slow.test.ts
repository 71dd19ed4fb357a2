import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { startTestBot } from '../../../bot/workbench/testing/index.ts';
import { bundledCli } from '../../support/bundled-cli.ts';
import { cli } from '../../support/cli.ts';
import { probeFolder } from '../../support/probes.ts';
import { everythingOverHttp, everythingOverSse, linkPackages, review } from './servers.ts';

await bundledCli();

const folder = probeFolder({
  templates: {
    weather: `
steps:
  - { name: look, skill: local.get_structured_content, input: { location: Chicago } }
  - { name: sum, skill: remote.get_sum, input: { a: "{{ steps.look.output.result.temperature }}", b: 1 } }`,
  },
});
const { dir } = folder;
const shared = join(dir, 'shared');
mkdirSync(shared);
linkPackages(dir);
const http = await everythingOverHttp();
const sse = await everythingOverSse();
const env = {
  ...folder.env,
  SKILLHAND_DIR: dir,
  MEMORY_FILE_PATH: join(shared, 'graph.jsonl'),
  OWN_TOKEN: 'its-own-secret',
};
const npx = (server: string) => ['--mcp-command', `npx -y @modelcontextprotocol/server-${server}`];

const imports = await Promise.all(
  [
    [...npx('everything'), '--domain', 'local', '--trust-hints', '--secret', 'OWN_TOKEN'],
    ['--mcp', http.url, '--domain', 'remote', '--trust-hints'],
    [...npx('memory'), '--domain', 'graph', '--env', 'MEMORY_FILE_PATH'],
    [...npx('filesystem shared'), '--domain', 'disk', '--tool', 'write_file', 'read_text_file'],
    ['--mcp', sse.url, '--domain', 'older', '--trust-hints'],
  ].map((args) => cli(['skill', 'import', ...args], env)),
);
expect(imports.map(({ stderr }) => stderr).join('')).toBe('');
review(dir, 'local', { permission: 'member' });
review(dir, 'graph', {
  'tools.read_graph.effect': 'none',
  'tools.create_entities.undo': {
    tool: 'delete_entities',
    input: { entityNames: '{{ output.result.entities.name }}' },
  },
});
const bot = await startTestBot({ dir, env });
const { slack } = bot;
afterAll(() => bot.close().finally(http.close).finally(sse.close).finally(folder.remove));

test('the three reference servers import as skills, whose hints count only where the operator said so', async () => {
  const { registry, problems } = bot.local.engine.catalog();
  expect(problems).toEqual([]);
  const effectOf = (id: string) => registry.resolve(id)?.manifest.effect;
  expect(
    ['local.echo', 'remote.get_sum', 'graph.search_nodes', 'disk.read_text_file', 'disk.move_file'].map(effectOf),
  ).toEqual(['none', 'none', 'irreversible', 'irreversible', undefined]);
  expect(imports[1].stdout).toContain('Pinned remote.get_sum (effect: none)');
});

describe.each(['local', 'remote', 'older'])('server-everything as %s', (domain) => {
  test('gives text in Slack, and an image and a resource as files', async () => {
    const echoed = await bot.command(`/skill run ${domain}.echo message=hello`);
    expect(textOf(await bot.message(echoed, 'answer'))).toContain('Echo: hello');
    const [image] = (await bot.run(`${domain}.get_tiny_image`)).files;
    expect([image.name, image.bytes.subarray(1, 4).toString()]).toEqual(['get-tiny-image.png', 'PNG']);
    const blob = await bot.run(`${domain}.get_resource_reference`, { resourceType: 'Blob', resourceId: 2 });
    expect(String(blob.files[0].bytes)).toContain('Resource 2');
  });

  test('puts its question to the requester, and goes on with the answer', async () => {
    const run = await bot.command(`/skill run ${domain}.trigger_elicitation_request`);
    await bot.press(run, 'Approve');
    const message = await slack.waitFor(() =>
      slack.workspace.messages.find((it) => textOf(it).includes(`server ${domain} asks`)),
    );
    await slack.click({ message, label: 'Open the form' });
    await slack.waitFor(() => slack.modal());
    expect((await slack.submit({ values: { name: 'Ada', integer: '7' } })).errors).toEqual({});
    const { status, steps } = await bot.finished(run);
    expect(status).toBe('completed');
    expect(JSON.stringify(steps)).toMatch(/Name: Ada.*Favorite Integer: 7/);
  });

  test('shows the progress of a long call, which can be cancelled', async () => {
    const run = await bot.command(`/skill run ${domain}.trigger_long_running_operation duration=600 steps=600`);
    await slack.waitFor(() =>
      slack.workspace.messages.find((it) => textOf(it).includes(run) && /\d of 600/.test(textOf(it))),
    );
    await bot.command(`/project cancel ${run}`);
    expect((await bot.finished(run)).status).toBe('cancelled');
  });
});

test('over SSE, a call that is turned away is a plain failure, and the next one works', async () => {
  const refusal = Object.values((await bot.run('older.echo', { message: 'refuse' })).steps);
  expect(refusal).toMatchObject([{ status: 'failed', code: 403, attempts: 1 }]);
  expect((await bot.run('older.echo', { message: 'again' })).output.text).toBe('Echo: again');
});

test('a program gets its own secret and nothing else of the bot, and the secret is hidden in what it says', async () => {
  const { output } = await bot.run('local.get_env');
  expect(Object.keys(output.result).sort()).toEqual(['HOME', 'LANG', 'OWN_TOKEN', 'PATH', 'TMPDIR']);
  expect(JSON.stringify(output)).not.toContain('its-own-secret');
});

test('a handshake server’s call that dies while it asks is unknown, and a retry is given the answer', async () => {
  const run = await bot.command('/skill run local.trigger_elicitation_request');
  await bot.press(run, 'Approve');
  await bot.restart();
  await bot.reply(run, 'name=Grace');
  expect(Object.values((await bot.outcome(run)).steps)).toMatchObject([
    { status: 'unknown', message: expect.stringContaining('cut off') },
  ]);
  await bot.command(`/project retry ${run}`);
  await bot.outcome(run);
  await bot.press(run, 'Approve');
  expect(textOf(await bot.message(run, 'answer'))).toContain('Name: Grace');
});

test('an admin’s health check reaches each server, and an address is a destination', async () => {
  for (const skill of ['local.echo', 'remote.echo']) {
    expect((await bot.run('admin.health', { skill })).output.skills).toMatchObject([{ status: 'healthy' }]);
  }
  expect(bot.local.engine.catalog().registry.resolve('local.gzip_file_as_resource')?.manifest.destinations).toEqual([
    'data',
  ]);
});

test('a structured result flows through a template, from one server to another', async () => {
  expect((await bot.run('weather')).output).toMatchObject({ text: 'The sum of 36 and 1 is 37.' });
});

test('a write waits for approval in Slack', async () => {
  const run = await bot.command('/skill run disk.write_file path=note.txt content=kept');
  expect(textOf(await bot.message(run, 'prompt'))).toMatch(/disk\.write_file@1\.0\.0.*cannot be undone/);
  expect(existsSync(join(shared, 'note.txt'))).toBe(false);
  await bot.press(run, 'Approve');
  expect((await bot.finished(run)).status).toBe('completed');
  expect(readFileSync(join(shared, 'note.txt'), 'utf8')).toBe('kept');
});

test('the CLI makes a call, undoes it with another tool, and finds both in the audit', async () => {
  const entities = JSON.stringify({ entities: [{ name: 'Ada', entityType: 'person', observations: [] }] });
  const making = await cli(['skill', 'run', 'graph.create_entities', '--input', entities, '--yes', '--json'], bot.env);
  expect(making, making.stderr).toMatchObject({ status: 0 });
  const made = making.json();
  const names = async () => (await bot.run('graph.read_graph')).output.result.entities.map(({ name }) => name);
  expect(await names()).toEqual(['Ada']);
  const undoing = await cli(['project', 'undo', made.run, '--yes'], bot.env);
  expect(undoing.status, undoing.stderr).toBe(0);
  expect(await names()).toEqual([]);
  expect((await cli(['audit', 'show', made.run], bot.env)).stdout).toMatch(
    /graph\.create_entities@1\.0\.0[\s\S]*undo/i,
  );
  expect((await cli(['skill', 'run', 'remote.get_sum', '--input', '{"a": 2, "b": 3}'], bot.env)).stdout).toContain(
    'is 5',
  );
  expect(
    (await cli(['skill', 'run', 'disk.read_text_file', '--input', '{"path": "/"}', '--yes'], bot.env)).status,
  ).toBe(1);
});
