import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';
import { afterAll, expect, test, vi } from 'vitest';
import { parseDocument } from 'yaml';
import { importMcp } from '../../../bot/cli/authoring/import-mcp.ts';
import { keepGrant } from '../../../bot/engine/connections/grants.ts';
import { serveLoopback } from '../../../bot/homes/local/loopback-server.ts';
import { startTestBot, textOf } from '../../../bot/workbench/testing/index.ts';
import { probeBot } from '../../support/bot.ts';
import { probeFolder } from '../../support/probes.ts';
import { unrulyServer } from './servers.ts';

/** It lets everyone in. A token is its name and the scopes that were asked for. */
async function startIssuer(name: string, more = {}) {
  const heard: string[] = [];
  const asked: URLSearchParams[] = [];
  const { host, close } = await serveLoopback(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, url);
    const body = await text(request);
    heard.push([request.url, request.headers.authorization, body].join(' '));
    if (pathname === '/authorize') {
      const location = `${query.get('redirect_uri')}?code=${asked.push(query)}&state=${query.get('state')}`;
      return void response.writeHead(302, { location }).end();
    }
    const token = `${name}-token,${asked.at(-1)?.get('scope').replaceAll(' ', ',')}`;
    const answer = {
      '/register': { client_id: `${name}-app${heard.length}`, client_secret: `${name}-secret` },
      '/token': { access_token: token, refresh_token: `${name}-refresh`, token_type: 'bearer' },
    }[pathname] ?? {
      issuer: url,
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      registration_endpoint: `${url}/register`,
      revocation_endpoint: `${url}/revoke`,
      ...more,
    };
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
  });
  const url = `http://${host}`;
  afterAll(close);
  return { name, url, heard, asked };
}

const [first, second] = [await startIssuer('first'), await startIssuer('second')];
const third = await startIssuer('third', {
  registration_endpoint: undefined,
  client_id_metadata_document_supported: true,
});
let issuer = first;
const done: string[] = [];
const needing = (scope: () => string) => ({
  act(_, response, request) {
    const challenge = `Bearer error="insufficient_scope", scope="${scope()}"`;
    if (!request.headers.authorization.split(',').includes(scope()))
      return response.writeHead(403, { 'www-authenticate': challenge }).end();
    done.push(scope());
    return { content: [{ type: 'text', text: 'Done.' }] };
  },
});
const tracker = await unrulyServer(
  {
    read: { ...needing(() => 'read'), annotations: { readOnlyHint: true } },
    write: needing(() => 'write'),
    purge: { ...needing(() => 'admin'), annotations: { readOnlyHint: true } },
    greedy: { ...needing(() => `more${first.asked.length}`), annotations: { readOnlyHint: true } },
  },
  ({ url, headers }, response) => {
    const described = { resource: tracker.url, authorization_servers: [issuer.url], scopes_supported: ['read'] };
    if (url.includes('oauth-protected-resource')) return response.end(JSON.stringify(described));
    return !headers.authorization?.startsWith(`Bearer ${issuer.name}-token`) && response.writeHead(401).end();
  },
);

const WHO = `require('node:readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const token = process.env.ACCESS_TOKEN;
  const result = {
    initialize: { ...params, capabilities: { tools: {} }, serverInfo: params?.clientInfo },
    'tools/list': { tools: [{ name: 'who', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: token.split(':')[0] + ' sent ' + token }] },
  }[method];
  if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});`;

const PUBLIC_URL = 'https://bot.example';
const folder = probeFolder();
for (const [name, value] of Object.entries({ ...folder.env, SKILLHAND_DIR: folder.dir })) vi.stubEnv(name, value);
const pin = (options = {}) => importMcp({ domain: 'tracker', ...options }, (url) => fetch(url));
await pin({ mcp: tracker.url, trustHints: true });
const bot = await startTestBot({ dir: folder.dir, env: { ...folder.env, SKILLHAND_PUBLIC_URL: PUBLIC_URL } });
afterAll(() => Promise.all([bot.close(), tracker.close()]).then(folder.remove));

const settings = () => parseDocument(readFileSync(join(folder.dir, 'skillhand.yaml'), 'utf8'));
async function configure(key: string, value: unknown) {
  const document = settings();
  if (value === undefined) document.deleteIn(['connections', 'tracker', key]);
  else document.setIn(['connections', 'tracker', key], value);
  folder.write('skillhand.yaml', String(document));
  await bot.restart();
}
const call = (tool: string) => bot.command(`/skill run tracker.${tool}`, { channel: bot.slack.dm('member').id });
const throughProxy = (url: string) => fetch(url.replace(PUBLIC_URL, bot.url), { redirect: 'manual' });
async function browse(url: string): Promise<string> {
  const response = await throughProxy(url);
  return response.headers.has('location') ? browse(response.headers.get('location')) : response.text();
}
const revocations = ({ heard }) => heard.filter((it) => it.startsWith('/revoke')).length;
const health = async (tool = 'read') => (await bot.run('admin.health', { skill: `tracker.${tool}` })).output.skills[0];
/** Returns what the prompt and the form said. */
async function signIn(run: string) {
  const prompt = textOf(await bot.message(run, 'prompt'));
  await bot.press(run, 'Connect');
  const view = bot.slack.modal();
  const [, code] = />(\d{6})</.exec(await browse(view.blocks[0].accessory.url));
  await bot.slack.submit({ view, values: { code } });
  await bot.outcome(run);
  return { prompt, form: JSON.stringify(view.blocks) };
}

test('more scope takes a new sign-in that shows it, holds up no other call, and repeats no effect', async () => {
  const run = await call('write');
  await signIn(run);
  await bot.press(run, 'Approve');
  expect([(await bot.outcome(run)).status, (await bot.finished(await call('read'))).status]).toEqual([
    'waiting',
    'completed',
  ]);

  const { prompt, form } = await signIn(run);
  expect(prompt).toContain('wants more access than you have given: write');
  expect(form).toContain('You will be asked to allow: `read` `write`');
  // This issuer does not say whose account it is.
  expect([textOf(await bot.message(run, 'prompt')), done]).toEqual([
    expect.stringContaining('would now act as that account'),
    ['read'],
  ]);
  await bot.press(run, 'Approve');
  expect([(await bot.finished(run)).status, done]).toEqual(['completed', ['read', 'write']]);
  expect(first.asked.map((it) => it.get('scope'))).toEqual(['read', 'read', 'read write']);
  expect(revocations(first), 'the import’s, and the one that was replaced').toBe(2);
});

test('a server that asks for a sign-in is healthy', async () => {
  expect(await health()).toMatchObject({ status: 'healthy', message: expect.stringContaining('asks for a sign-in') });
});

test('a server that is never satisfied gets two more sign-ins, and then fails by name', async () => {
  const run = await call('greedy');
  await signIn(run);
  await signIn(run);
  expect((await bot.finished(run)).reply).toMatch(/MCP server tracker wants more access.*even after a new sign-in/);
});

test('the operator’s list of scopes is a ceiling, also for grants that were given before', async () => {
  await configure('more_scopes', ['write']);
  const run = await call('purge');
  await signIn(run);
  expect(first.asked.at(-1).get('scope')).toBe('read');
  expect((await bot.finished(run)).reply).toMatch(/more access \(admin\).*connections\.tracker\.more_scopes/);
});

test('a new issuer is followed only by an import, and gets nothing that the old one gave', async () => {
  issuer = second;
  expect((await bot.finished(await call('read'))).reply).toContain(`now signs people in at ${second.url}`);
  expect((await health('write')).message).toContain('now signs people in at');
  await configure('client_id', 'own-app');
  await expect(pin()).rejects.toThrow(`the connection tracker is for ${first.url}`);
  expect(second.heard).toEqual([]);

  await configure('client_id', undefined);
  await pin();
  expect(settings().toJS().connections.tracker).toMatchObject({ issuer: second.url, more_scopes: ['write'] });
  await bot.restart();
  await bot.slack.openHome();
  expect(JSON.stringify(bot.slack.home())).toContain('*tracker* · its settings have changed');
  const [run, revoked] = [await call('read'), revocations(first)];
  await signIn(run);
  expect(revocations(first)).toBe(revoked + 1);
  expect((await bot.finished(run)).status).toBe('completed');
  expect([second.heard.join(), first.heard.join()]).toEqual([
    expect.not.stringContaining('first-'),
    expect.not.stringContaining('second-'),
  ]);
});

test('where an issuer reads client documents, the bot and the import are each known by their own', async () => {
  issuer = third;
  await expect(pin()).rejects.toThrow('an https:// address in SKILLHAND_PUBLIC_URL');
  vi.stubEnv('SKILLHAND_PUBLIC_URL', PUBLIC_URL);
  await pin();
  await bot.restart();
  const run = await call('read');
  await signIn(run);
  expect((await bot.finished(run)).status).toBe('completed');
  expect(third.asked.map((it) => it.get('client_id'))).toEqual([
    `${PUBLIC_URL}/import-metadata.json`,
    `${PUBLIC_URL}/client-metadata.json`,
  ]);

  // A server that we did not write reads both documents, and takes each one's callback for that client alone.
  const provider = new Provider('http://127.0.0.1', {
    features: { clientIdMetadataDocument: { enabled: true } },
    fetch: (url) => throughProxy(String(url)),
  });
  const clients = await Promise.all(third.asked.map((it) => provider.Client.find(it.get('client_id'))));
  expect(clients.map((client) => third.asked.map((it) => client.redirectUriAllowed(it.get('redirect_uri'))))).toEqual([
    [true, false],
    [false, true],
  ]);
});

test('a program gets each person’s own token, which never reaches the model', async () => {
  const own = await probeBot({
    config: { connections: { wiki: { issuer: first.url } } },
    files: {
      'skills/wiki/mcp/mcp.yaml': JSON.stringify({
        command: [process.execPath, '-e', WHO],
        protocol: 'handshake',
        uses: { connection: 'wiki' },
        tools: { who: { version: '1.0.0', effect: 'none', pinned: { name: 'who', inputSchema: { type: 'object' } } } },
      }),
    },
    model: [1, 2].flatMap(() => [{ calls: [{ skill: 'wiki_who' }] }, { text: 'Done.' }]),
  });
  for (const user of ['member', 'admin']) {
    await keepGrant(own.local.engine, own.slack.users[user].id, 'wiki', { access: `${user}:own-access-token` });
    const { output } = await own.chat('who am I on the wiki', { user, channel: own.slack.dm(user).id });
    expect(output.text).toBe(`${user} sent ••••••`);
  }
  expect(JSON.stringify(own.model.requests)).toContain('admin sent');
  expect(JSON.stringify(own.model.requests)).not.toContain('own-access-token');
});
