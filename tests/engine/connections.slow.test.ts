import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { accessOf, grantsOf } from '../../bot/engine/connections/grants.ts';
import { assembleCore } from '../../bot/homes/assemble-core.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { emptyHead } from '../../bot/store/journal/chain.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { probeBot, sharedProbeBot } from '../support/bot.ts';
import { launchBrowser, screenshot } from '../support/browser.ts';
import { startServer } from '../support/cli.ts';
import { startGitHub, startGitHubSignIn } from '../support/github.ts';
import { freePort, ownBrowser, signInAs, startOAuthServer } from '../support/oauth-server.ts';
import { playgroundClient } from '../support/playground-client.ts';
import { probeFolder } from '../support/probes.ts';

const [port, playgroundPort] = [await freePort(), await freePort()];
const callbacks = [`${port}/connect/wiki`, `${port}/connect/crm`, `${playgroundPort}/connect/wiki`];
const service = await startOAuthServer(callbacks.map((it) => `http://127.0.0.1:${it}`));
const browser = await launchBrowser();
afterAll(() => Promise.all([browser.close(), service.close()]));

const app = { client_id: 'bot', secret: 'WIKI_SECRET' };
const scopes = ['openid', 'offline_access'];
const connections = {
  wiki: {
    ...app,
    scopes,
    authorize_url: `${service.url}/auth`,
    token_url: `${service.url}/token`,
    revoke_url: `${service.url}/token/revocation`,
  },
  crm: { ...app, issuer: service.url, scopes: [...scopes, 'email'] },
  board: { issuer: service.url, scopes },
};
const whoAmI = (connection: string) =>
  stringify({
    version: '1.0.0',
    description: 'Says whose account it is.',
    uses: { connection },
    http: { method: 'GET', url: `${service.url}/me` },
  });
const BLAB = `import { defineSkill, z } from 'skillhand/skill';
export default defineSkill({
  version: '1.0.0', description: 'Tells all.', effect: 'none', uses: { connection: 'wiki' },
  input: z.object({}), output: z.object({ context: z.any() }),
  async run(_, { context }) {
    console.log('I have', context.connection.access_token);
    return { message: 'I have ' + context.connection.access_token, data: { context } };
  },
});`;
const files = {
  ...Object.fromEntries(
    ['wiki', 'crm', 'board', 'absent'].map((name) => [`skills/${name}/me/skill.yaml`, whoAmI(name)]),
  ),
  'skills/wiki/blab/skill.ts': BLAB,
};

let offsetMs = 0;
let coreParts;
const logged: string[] = [];
const bot = await sharedProbeBot({
  config: { connections },
  files,
  templates: { many: 'steps: [{ name: me, skill: wiki.me, for_each: "{{ (1..6) }}", concurrency: 6 }]' },
  env: { PORT: String(port), WIKI_SECRET: service.secret },
  log: pino({ level: 'debug' }, { write: (line) => logged.push(line) }),
  adapt: (parts) => (coreParts = { ...parts, now: () => Date.now() + offsetMs }),
});
const { slack } = bot;

const inMessages = (line: string, user = 'member') => bot.command(line, { user, channel: slack.dm(user).id });
const whose = async (run: string) => Object.values((await bot.finished(run)).steps)[0].output?.result.sub;
const hasButton = (message, label: string) => JSON.stringify(message.blocks).includes(`"text":"${label}"`);

/** Presses Connect, and returns the link in the form that opens. */
async function linkFor(run: string, user = 'member', on = bot) {
  const isOffer = (it) => it.metadata?.event_payload.run === run && hasButton(it, 'Connect');
  await on.slack.click({
    message: await on.slack.waitFor(() => on.slack.workspace.messages.find(isOffer)),
    label: 'Connect',
    user,
  });
  return on.slack.modal(user).blocks[0].accessory.url as string;
}
async function signIn(link: string, name: string, beforeConsent?: () => Promise<unknown>) {
  const page = await ownBrowser(browser);
  await page.goto(link);
  await signInAs(page, name, beforeConsent);
  return page;
}
const typeCode = async (code: string, user = 'member', on = bot) =>
  (await on.slack.submit({ view: on.slack.modal(user), user, values: { code } })).body;
async function connect(run: string, name: string, user = 'member') {
  const page = await signIn(await linkFor(run, user), name);
  await typeCode(await page.locator('output').innerText(), user);
}

describe('acting as the person', () => {
  test('parks the run, offers Connect to them alone, and shows a channel nothing without their say', async () => {
    const [run, other] = [await bot.command('/skill run wiki.me'), await inMessages('/skill run wiki.me')];
    const [inThread, direct] = [await bot.message(run, 'prompt'), await bot.message(run, 'copy')];
    expect([hasButton(inThread, 'Connect'), hasButton(direct, 'Connect'), direct.channel]).toEqual([
      false,
      true,
      slack.dm('member').id,
    ]);
    await bot.message(other, 'prompt');
    expect((await operatorOf(bot.local.engine).steer(run, { do: 'reply', text: 'done', attachments: [] })).ok).toBe(
      false,
    );

    const page = await signIn(await linkFor(run), 'ann');
    await screenshot(page, 'sign-in-code');
    expect((await bot.view(run)).status).toBe('waiting');
    await typeCode(await page.locator('output').innerText());
    expect(await whose(other)).toBe('ann');

    const approval = await slack.waitFor(() =>
      slack.workspace.messages.find((it) => it.channel === inThread.channel && hasButton(it, 'Approve')),
    );
    expect(textOf(approval)).toContain('everyone here will see the result');
    expect((await bot.view(run)).steps.me.attempts).toBe(0);
    await bot.press(run, 'Approve');
    expect(await whose(run)).toBe('ann');
    expect((await page.reload()).status()).toBe(410);
  });

  test('attaches nobody’s account through a link that was forwarded to them', async () => {
    const run = await inMessages('/skill run wiki.me', 'approver');
    const victim = await signIn(await linkFor(run, 'approver'), 'victim');
    const code = await victim.locator('output').innerText();
    expect(await victim.locator('body').innerText()).toContain('If someone sent you this link');
    for (const guess of ['', ...[1, 2, 3, 4].map((step) => String((Number(code) + step) % 1e6).padStart(6, '0'))])
      expect(await typeCode(guess, 'approver')).toMatchObject({
        errors: { code: expect.stringContaining('not the code') },
      });
    expect(await typeCode(code, 'approver')).toHaveProperty('errors');
    expect([(await bot.view(run)).status, await grantsOf(bot.local.engine, 'U0APPROVER')]).toEqual(['waiting', []]);
  });

  test('needs no code if the service and Slack know the person by one address, and only then', async () => {
    const run = await inMessages('/skill run crm.me');
    expect(await (await signIn(await linkFor(run), 'victim')).locator('output').count()).toBe(1);
    expect((await bot.view(run)).status).toBe('waiting');
    expect(await (await signIn(await linkFor(run), 'member')).locator('output').count()).toBe(0);
    expect(await whose(run)).toBe('member');
  });

  test('registers the bot with a service that has no app for it', async () => {
    const run = await inMessages('/skill run board.me');
    await connect(run, 'ann-on-board');
    expect(await whose(run)).toBe('ann-on-board');
  });

  test('ends the run with the reason when the sign-in is refused', async () => {
    const run = await inMessages('/skill run wiki.me', 'admin');
    const page = await ownBrowser(browser);
    await page.goto(await linkFor(run, 'admin'));
    await page.getByRole('link', { name: 'Cancel' }).click();
    expect(await bot.finished(run)).toMatchObject({
      status: 'failed',
      reply: expect.stringMatching(/wiki was refused.*access_denied/),
    });
  });

  test('is for people only, and a skill whose connection is not configured is off', async () => {
    expect((await bot.run('wiki.me')).reply).toContain('only a person in Slack');
    expect((await bot.finished(await inMessages('/skill run absent.me'))).reply).toContain('the connection absent');
  });

  test('refreshes once for many calls, and once among workers that share only the store', async () => {
    offsetMs += 3_600_000;
    const { status, steps } = await bot.finished(await inMessages('/project run many'));
    expect([status, steps.me.output.map(({ result }) => result.sub), service.refreshes()]).toEqual([
      'completed',
      Array(6).fill('ann'),
      1,
    ]);

    offsetMs += 3_600_000;
    const workers = Array.from({ length: 8 }, () => assembleCore(coreParts));
    const answers = await Promise.all(workers.map((core) => accessOf(core, 'U0MEMBER', 'wiki')));
    expect(answers).not.toContain('unconnected');
    expect([await whose(await inMessages('/skill run wiki.me')), service.refreshes()]).toEqual(['ann', 2]);
  });

  test('keeps every token out of the journal, the state table, Slack and the log', async () => {
    const { id, reply } = await bot.finished(await inMessages('/skill run wiki.blab'));
    expect(reply).toBe('I have ••••••');
    await expect.poll(() => logged.join()).toContain('I have ••••••');
    const rows = [];
    for (const pk of ['connection#U0MEMBER', 'sign-in'])
      for await (const row of bot.local.engine.state.query(pk)) rows.push(row);
    const journal = await bot.local.engine.journal.read(emptyHead(id));
    const all = JSON.stringify([rows, journal, slack.calls(), logged]);
    const secrets = [service.secret, ...service.issued.flatMap((it) => [it.access_token, it.refresh_token])];
    expect([rows.length > 2, secrets.filter((it) => all.includes(it))]).toEqual([true, []]);
  });

  test('asks again once the service has revoked the grant, and survives a restart in mid-flow', async () => {
    await service.revoke(service.issued.at(-1).refresh_token);
    const run = await inMessages('/skill run wiki.me');
    const page = await signIn(await linkFor(run), 'ann-again', bot.restart);
    await bot.restart();
    await typeCode(await page.locator('output').innerText());
    expect(await whose(run)).toBe('ann-again');
  });

  test('ends with Disconnect in the App Home and with erasure, at the service too', async () => {
    const latest = service.issued.at(-1).access_token;
    expect(await service.isValid(latest)).toBe(true);
    await slack.openHome();
    const view = slack.home();
    const blocks = view.blocks.filter((it) => JSON.stringify(it).includes('*wiki* · connected'));
    expect(JSON.stringify(view)).toMatch(/\*crm\* · connected[^"]*· member@example\.com/);
    await slack.click({ view: { ...view, blocks }, label: 'Disconnect' });
    expect(await service.isValid(latest)).toBe(false);
    expect((await grantsOf(bot.local.engine, 'U0MEMBER')).map(({ name }) => name)).toEqual(['board', 'crm']);

    const erasure = await bot.command('/skill user erase U0MEMBER', { user: 'admin' });
    await bot.press(erasure, 'Approve', 'admin');
    await bot.finished(erasure);
    expect(await grantsOf(bot.local.engine, 'U0MEMBER')).toEqual([]);
  });
});

test('the shipped GitHub skills act as the person, with no GITHUB_TOKEN, at a service that answers as GitHub does', async () => {
  const github = await startGitHub();
  const { GITHUB_TOKEN: token, ...settings } = github.env;
  const { connection, close } = await startGitHubSignIn(token);
  onTestFinished(close);
  const own = await probeBot({
    config: { skills: ['dev.issue_create'], connections: { github: connection } },
    env: { ...settings, GITHUB_CLIENT_SECRET: 'shh' },
  });
  expect(own.local.engine.catalog().registry.resolve('dev.issue_create').manifest.uses.secrets).toEqual([]);

  const run = await own.command('/skill run dev.issue_create title=Mine');
  const page = await (await fetch(await linkFor(run, 'member', own))).text();
  await typeCode(/>(\d{6})</.exec(page)[1], 'member', own);
  await own.local.driver.idle();
  await own.press(run, 'Approve');
  expect([(await own.finished(run)).status, github.issues.map(({ title }) => title)]).toEqual(['completed', ['Mine']]);
});

test('a person connects in the playground, though the bot is killed while they sign in', async () => {
  const folder = probeFolder({ config: { connections }, files });
  const env = {
    ...folder.env,
    PORT: String(playgroundPort),
    WIKI_SECRET: service.secret,
    SKILLHAND_DIR: folder.dir,
    SKILLHAND_DATA_DIR: join(folder.dir, 'data'),
  };
  let server = await startServer('dev', env);
  onTestFinished(() => server.stop().then(folder.remove));
  const client = playgroundClient(server.url);
  await client.threadWith((await client.act({ type: 'say', channel: 'dm', text: '/skill run wiki.me' })).ts, 'prompt');

  const page = await ownBrowser(browser);
  page.setDefaultTimeout(90_000);
  const openForm = async () => {
    await page.goto(server.url);
    await page.getByRole('button', { name: 'Direct message' }).click();
    await page.getByRole('button', { name: /replies/ }).click();
    await page.getByRole('button', { name: 'Connect', exact: true }).click();
  };
  await openForm();
  const [tab] = await Promise.all([
    page.context().waitForEvent('page'),
    page.getByRole('button', { name: 'Sign in' }).click(),
  ]);
  await screenshot(page, 'connect-form');
  await signInAs(tab, 'ann', async () => {
    await server.stop('SIGKILL');
    server = await startServer('dev', env);
  });
  await openForm();
  await page
    .getByRole('dialog')
    .getByRole('textbox')
    .fill(await tab.locator('output').innerText());
  await page.getByRole('button', { name: 'Finish' }).click();
  await page.getByRole('region', { name: 'Thread' }).getByText('Completed').waitFor();
  await screenshot(page, 'connected');
});
