import { pino } from 'pino';
import { expect, test } from 'vitest';
import { configSchema } from '../../bot/catalog/config/config.ts';
import { connectionSchema } from '../../bot/catalog/config/connections.ts';
import { checkConnections } from '../../bot/cli/doctor/connections.ts';
import { accessOf, keepGrant } from '../../bot/engine/connections/grants.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { probeBot } from '../support/bot.ts';
import { serve } from '../support/loopback-server.ts';
import { freePort } from '../support/oauth-server.ts';
import { probe } from '../support/probes.ts';

const byHand = (url: string) => ({ authorize_url: `${url}/auth`, token_url: `${url}/token`, client_id: 'bot' });

test('doctor fails a connection that cannot work, and names the fix', async () => {
  const { url } = await serve((_, response) => response.writeHead(404).end());
  const connections = {
    good: { ...byHand(url), secret: 'SET' },
    bare: { ...byHand(url), secret: 'UNSET' },
    lost: { issuer: url },
  };
  expect(
    await checkConnections(configSchema.parse({ connections }), async (it) => (it === 'SET' ? undefined : 'Set it.')),
  ).toMatchObject([
    { status: 'ok' },
    { status: 'failed', message: expect.stringContaining('UNSET has no value. Set it.') },
    { status: 'failed', message: expect.stringContaining('Check connections.lost.issuer') },
  ]);
});

test('a mistake in a connection is reported against its own field', () => {
  const faults = (change) => connectionSchema.safeParse({ ...byHand('https://id.example'), ...change }).error.issues;
  expect(faults({ client_secret: 'abc' })[0].message).toContain('Did you mean secret?');
  expect(faults({ token_url: undefined })).toMatchObject([{ path: ['token_url'] }]);
});

test('a failed sign-in or refresh tells the person who can mend it', async () => {
  let answer: [number, object] = [200, { access_token: 'token', token_type: 'bearer' }];
  const { url } = await serve((_, response) =>
    response.writeHead(answer[0], { 'www-authenticate': 'Basic realm="wiki"' }).end(JSON.stringify(answer[1])),
  );
  const skill = (connection: string) =>
    JSON.stringify({ version: '1.0.0', description: 'Says who.', uses: { connection }, http: { url } });
  const bot = await probeBot({
    config: { connections: { wiki: byHand(url), bare: { ...byHand(url), secret: 'UNSET_SECRET' } } },
    files: { 'skills/wiki/me/skill.yaml': skill('wiki'), 'skills/bare/me/skill.yaml': skill('bare') },
    env: { PORT: String(await freePort()) },
  });
  const { slack } = bot;
  const user = 'member';
  const start = async (name: string) => {
    const run = await bot.command(`/skill run ${name}.me`, { user, channel: slack.dm(user).id });
    await slack.click({ message: await bot.message(run, 'prompt'), label: 'Connect', user });
    return { run, link: slack.modal(user).blocks[0].accessory.url };
  };
  const visit = async (link: string) => (await fetch(link.replace('?start=', '?code=good&state='))).text();
  const finish = async (code: string) =>
    (await slack.submit({ view: slack.modal(user), user, values: { code } })).body.errors.code;

  expect(await (await fetch((await start('bare')).link)).text()).toMatch(/UNSET_SECRET.*An admin must mend/);

  const first = await start('wiki');
  expect(await finish('')).toContain('Sign in first');
  await visit(first.link);
  expect(await finish('wrong')).toContain('Type the six digits');

  answer = [401, { error: 'invalid_client' }];
  const second = await start('wiki');
  await visit(second.link);
  expect((await bot.finished(second.run)).reply).toMatch(/configuration for wiki.*invalid_client.*An admin/);
  expect(await finish('')).toContain('no longer waits');

  answer = [503, {}];
  await keepGrant(bot.local.engine, 'U0MEMBER', 'wiki', { access: 'old', refresh: 'again', lifetimeMs: -1_000 });
  await expect(accessOf(bot.local.engine, 'U0MEMBER', 'wiki')).rejects.toThrow('wiki answered 503; try again later.');
});

test.each([
  ['without a model', undefined],
  ['under a model’s answer', () => ({ text: 'I have nothing for that.' })],
])('a mistyped connection is named to the person and to the operator, %s', async (_, model) => {
  const logged: string[] = [];
  const skill = {
    version: '1.0.0',
    description: 'Says which wiki account is yours.',
    examples: ['who am I on the wiki'],
  };
  const bot = await probeBot({
    config: { connections: { wiki: byHand('https://id.example') } },
    files: {
      'skills/crm/me/skill.yaml': probe('Says which CRM account is yours.', {
        examples: ['who am I on the CRM'],
        keywords: ['account'],
      }),
      'skills/wiki/me/skill.yaml': JSON.stringify({
        ...skill,
        uses: { connection: 'wikki' },
        http: { url: 'https://wiki.example' },
      }),
    },
    log: pino({ level: 'warn' }, { write: (line) => logged.push(JSON.parse(line).msg) }),
    model,
  });
  expect(logged.join('\n')).toMatch(
    /no connection "wikki", so wiki\.me is off.*wiki.*No skill asks for this connection/s,
  );
  const { reply } = await bot.chat('who am I on the wiki?');
  expect(reply).toContain('wiki.me is off, as it lacks the connection wikki in skillhand.yaml (which has wiki).');
  expect(reply).not.toContain('I found no skill');
  expect((await bot.chat('wiki account me')).reply).toContain('wiki.me is off');
  expect((await bot.chat('who won the match?')).reply).not.toContain('wikki');
});

test('Disconnect is in the audit once, without the tokens', async () => {
  const bot = await probeBot({ config: { connections: { wiki: byHand('https://id.example') } } });
  await keepGrant(bot.local.engine, 'U0MEMBER', 'wiki', { access: 'the-access-token' });
  await bot.slack.openHome();
  const view = bot.slack.home();
  await bot.slack.click({ view, label: 'Disconnect' });
  await bot.slack.click({ view, label: 'Disconnect' });
  const found = await operatorOf(bot.local.engine).search({ skill: 'connection.disconnect' }, 10);
  expect(found.items).toMatchObject([{ user: 'U0MEMBER', status: 'completed', calls: [{ input: { name: 'wiki' } }] }]);
  expect(JSON.stringify(found)).not.toContain('the-access-token');
});
