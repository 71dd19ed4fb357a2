import { ScanCommand } from '@aws-sdk/client-dynamodb';
import { expect, test } from 'vitest';
import { fireSchedule } from '../../../bot/operations/triggers/fire-schedule.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../../support/bot.ts';
import { cli } from '../../support/cli.ts';
import { serve } from '../../support/loopback-server.ts';

const TOKEN = 'zebra-4711-token';
const BASIC = Buffer.from(`ann:${TOKEN}`).toString('base64');
const calling = (headers: string) => `
parameters: [{ name: url, required: true }, { name: pass }]
steps: [{ name: call, skill: web.http_request, input: { url: "{{ url }}", method: POST, headers: ${headers} } }]`;

let input = (_said: string) => ({});
const bot = await sharedProbeBot({
  config: { skills: ['web.http_request'] },
  env: { ALLOWED_PRIVATE_HOSTS: '127.0.0.1' },
  templates: {
    literal: calling(`{ Cookie: "sid=${TOKEN}" }`),
    passed: calling('{ Authorization: "Bearer {{ pass }}" }'),
  },
  model: ({ messages }) => {
    const last = messages.at(-1);
    return last.role === 'tool'
      ? { text: 'It answered.' }
      : { calls: [{ skill: 'http_request', input: input(last.text) }] };
  },
});

/** It says the request's headers back, as some APIs do. */
const echoing = () =>
  serve(({ headers, path }, response) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ headers, path })),
  );

async function approved(run: string) {
  await bot.press(run, 'Approve');
  expect(await bot.finished(run)).toMatchObject({ status: 'completed' });
}

test('a header in a command reaches the server', async () => {
  const { url, received } = await echoing();
  await approved(
    await bot.command(`/skill run web.http_request method=POST url=${url} headers={"Authorization":"Bearer ${TOKEN}"}`),
  );
  expect(received[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
});

test('a password and a key in an address on the command line reach the server', async () => {
  const { host, received } = await echoing();
  const args = [
    'skill',
    'run',
    'web.http_request',
    '--input',
    JSON.stringify({ url: `http://ann:${TOKEN}@${host}/x?api_key=${TOKEN}` }),
    '--json',
  ];
  const { status, stdout } = await cli(args, bot.env);
  expect(status).toBe(0);
  expect(stdout).not.toMatch(/zebra|sealed~/);
  expect(received[0]).toMatchObject({ path: `/x?api_key=${TOKEN}`, headers: { authorization: `Basic ${BASIC}` } });
});

test('one that is typed in a message reaches the server, and never the model', async () => {
  const { url, received } = await echoing();
  input = (said) => ({ url, method: 'POST', headers: { 'X-Api-Key': /X-Api-Key: (\S+)/.exec(said)[1] } });
  await approved((await bot.ask(`POST to the api ${url} with X-Api-Key: ${TOKEN}`)).run);
  expect(received[0].headers['x-api-key']).toBe(TOKEN);
  expect(JSON.stringify(bot.model.requests)).not.toContain(TOKEN);
});

test('one that the model writes reaches the server', async () => {
  const { url, received } = await echoing();
  input = () => ({ url, method: 'POST', headers: { Authorization: `Bearer ${TOKEN}` } });
  await approved((await bot.ask(`POST to the api ${url}`)).run);
  expect(received[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
});

test("one in a template, in its parameter or in a schedule's reaches the server", async () => {
  const { url, received } = await echoing();
  await approved(await bot.command(`/project run literal url=${url}`));
  await approved(await bot.command(`/project run passed url=${url} pass=${TOKEN}`));
  for (const words of [`passed pass=${TOKEN}`, 'literal']) {
    const made = await bot.command(`/project schedule ${words} url=${url} when="daily 09:00"`);
    await approved(made);
    await bot.finished(await fireSchedule(bot.local.engine, (await bot.view(made)).steps.create.output.id, Date.now()));
  }
  const [cookie, bearer] = [`sid=${TOKEN}`, `Bearer ${TOKEN}`];
  expect(received.map(({ headers }) => headers.cookie ?? headers.authorization)).toEqual([
    cookie,
    bearer,
    bearer,
    cookie,
  ]);
});

test('none of them is stored in the clear, shown in Slack or exported', async () => {
  const { client } = bot.local.engine.journal.options;
  const stored = JSON.stringify(
    await Promise.all(['journal', 'state'].map((TableName) => client.send(new ScanCommand({ TableName })))),
  );
  expect(stored).toContain('sealed~');
  expect(stored.match(new RegExp(`.{0,150}(${TOKEN}|${BASIC})`, 'g'))).toBeNull();

  await bot.slack.openHome('member');
  const said = [
    ...bot.slack.workspace.messages.filter(({ user }) => user === bot.slack.botUserId),
    bot.slack.home('member'),
  ];
  const exported = await cli(['audit', 'export'], bot.env);
  for (const shown of [said.map(textOf).join('\n'), exported.stdout]) {
    expect(shown).toContain('Bearer ••••••');
    expect(shown.match(new RegExp(`.{0,150}(${TOKEN}|${BASIC}|sealed~)`, 'g'))).toBeNull();
  }
});
