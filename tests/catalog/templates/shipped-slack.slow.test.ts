import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { serve as serveBot } from '../../../bot/homes/local/serve.ts';
import { readSettings } from '../../../bot/homes/local/settings.ts';
import { type FakeSlack, startFakeSlack, textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { startGitHub } from '../../support/github.ts';
import { serve } from '../../support/loopback-server.ts';
import { botFolder, modelSettings } from './bot-folder.ts';

async function startBot(settings?: Record<string, string>) {
  const slack = await startFakeSlack();
  onTestFinished(() => slack.close());
  const access = {
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_SIGNING_SECRET: slack.signingSecret,
  };
  const { dir, env } = botFolder({ ...settings, ...access, PORT: '0' });
  writeFileSync(join(dir, 'skillhand.yaml'), 'rules: [{ skills: [dev.*], allow: [members] }]');
  const bot = await serveBot({ settings: readSettings(env), log: pino({ level: 'silent' }) });
  onTestFinished(() => bot.close());
  slack.connect(`${bot.url}/slack/events`);
  return slack;
}

function messageWith(slack: FakeSlack, text: RegExp, channel = 'general') {
  return slack.waitFor(() => slack.messages(channel).findLast((it) => text.test(textOf(it))), { timeoutMs: 60_000 });
}

async function approve(slack: FakeSlack, user: 'member' | 'approver', text: RegExp) {
  const isOpen = (message: object) => JSON.stringify(message).includes('"text":"Approve"');
  const find = () => slack.messages('general').findLast((it) => isOpen(it) && text.test(textOf(it)));
  await slack.click({ user, message: await slack.waitFor(find, { timeoutMs: 60_000 }), label: 'Approve' });
}

test("thread_to_ticket files the issue only after the requester has seen the model's words", async () => {
  const model = await startScriptedModel(({ messages }) => ({
    text: JSON.stringify(messages).includes('Write the title') ? 'Export times out' : 'Large accounts cannot export.',
  }));
  onTestFinished(() => model.close());
  const github = await startGitHub();
  const slack = await startBot({ ...modelSettings(model), ...github.env });

  const { ts } = await slack.say({ user: 'admin', text: 'The export hangs for accounts over 10,000 orders.' });
  await slack.say({ text: '@skillhand project run thread_to_ticket', threadTs: ts });
  await messageWith(slack, /Export times out/);
  expect(github.issues).toEqual([]);
  expect(JSON.stringify(model.requests[0]?.messages)).toContain('over 10,000 orders');

  await approve(slack, 'member', /Large accounts cannot export/);
  await messageWith(slack, /Filed acme\/app#1/);
  expect(github.issues).toMatchObject([{ title: 'Export times out', body: 'Large accounts cannot export.' }]);
});

test.each([
  [200, /Released v1 \(aaaaaaa\) to production/, ['deploy.yml']],
  [503, /Undone: deploy/, ['deploy.yml', 'rollback.yml']],
])(
  'release deploys only after a second person approves, and acts on a health check of %i',
  async (status, answer, workflows) => {
    const github = await startGitHub();
    github.behaviour.conclusions = { 'deploy.yml': 'success', 'rollback.yml': 'success' };
    const service = await serve((_request, response) => response.writeHead(status).end());
    const slack = await startBot({ ...github.env, ALLOWED_PRIVATE_HOSTS: service.host });

    await slack.command({
      command: '/project',
      text: `run release environment=production ref=v1 settle_seconds=0 health_url=${service.url}`,
    });
    await approve(slack, 'member', /deploy\.yml/);
    await messageWith(slack, /needs your approval/);
    expect(github.runs).toEqual([]);

    await approve(slack, 'approver', /needs your approval/);
    await messageWith(slack, answer);
    expect(github.runs.map(({ path, inputs }) => [path, inputs])).toEqual(
      workflows.map((name) => [`.github/workflows/${name}`, { environment: 'production' }]),
    );
  },
);

test('release does not announce a deploy that failed and was skipped', async () => {
  const github = await startGitHub();
  github.behaviour.conclusions = { 'deploy.yml': 'failure', 'rollback.yml': 'success' };
  const service = await serve((_request, response) => response.writeHead(200).end());
  const slack = await startBot({ ...github.env, ALLOWED_PRIVATE_HOSTS: service.host });
  const text = `run release environment=staging ref=v3 settle_seconds=0 health_url=${service.url}`;
  await slack.command({ command: '/project', text });
  await approve(slack, 'member', /deploy\.yml/);
  await approve(slack, 'approver', /needs your approval/);
  await messageWith(slack, /^deploy failed/);

  await slack.click({ message: await messageWith(slack, /\*Failed\*/), label: 'Skip' });
  expect(textOf(await messageWith(slack, /^deploy was skipped by a person/))).not.toMatch(/Released|healthy/);
  await messageWith(slack, /Partly done/);
  expect(service.received).toEqual([]);
});

test('one approval of weekly_report covers storing and posting it', async () => {
  const slack = await startBot();
  const files = ['samples/notes.md'];
  await slack.say({ text: '@skillhand project run weekly_report post_to=#ops', files });
  await approve(slack, 'member', /store/);
  await messageWith(slack, /Saved reports\//);
  await messageWith(slack, /Weekly report, \d{4}/, 'ops');
  expect(slack.uploads().map(({ name }) => name)).toContain('weekly-report.html');
});
