import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DynamoDB, type DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import type { Finding } from '../../../bot/cli/doctor/examination.ts';
import type { EngineParts } from '../../../bot/homes/assemble-engine.ts';
import { openLocalBot } from '../../../bot/homes/local/local-bot.ts';
import { readSettings } from '../../../bot/homes/local/settings.ts';
import { startFakeSlack } from '../../../bot/workbench/fake-slack/index.ts';
import { startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { cli } from '../../support/cli.ts';
import { type Received, serve } from '../../support/loopback-server.ts';
import { skillSource, userFolder } from '../../support/skill-folder.ts';

const SKILLHAND_JOURNAL_KEY = '0123456789abcdef';
const refusal = (type: string) => ({ __type: type, message: type });
const about = (check: string, text: string) => ({ check, message: expect.stringContaining(text) });

/** A one-machine bot, which plays a stage's tables and worker. */
async function startWorker() {
  const { dir, cacheDir } = userFolder({ 'skillhand.yaml': 'skills: []', 'skills/team/hello/skill.ts': skillSource() });
  const env = { SKILLHAND_DIR: dir, SKILLHAND_CACHE_DIR: cacheDir, SKILLHAND_EMBEDDINGS: 'off', SKILLHAND_JOURNAL_KEY };
  const seen: EngineParts[] = [];
  const adapt = (parts: EngineParts) => (seen[0] = parts);
  const bot = await openLocalBot({
    settings: readSettings(env),
    log: pino({ level: 'silent' }),
    role: 'command',
    adapt,
  });
  onTestFinished(bot.close);
  return { ...(seen[0] as EngineParts), driver: bot.driver };
}

function forward(dynamo: DynamoDBClient, operation: string, input: object) {
  const method = operation.replace(/^./, (first) => first.toLowerCase());
  const sent: Promise<object> = Reflect.get(DynamoDB.prototype, method).call(dynamo, input);
  return sent.catch((error: Error) => refusal(error.name));
}

/** The AWS calls that doctor makes, answered on loopback. */
async function startAccount() {
  const lookUp = { calls: [{ skill: 'find_ticket', input: { number: 4172 } }] };
  const [worker, slack, model] = await Promise.all([
    startWorker(),
    startFakeSlack(),
    startScriptedModel([lookUp, { text: 'It is open.' }, lookUp]),
  ]);
  onTestFinished(async () => void (await Promise.all([slack.close(), model.close()])));
  const filled = { SLACK_BOT_TOKEN: slack.botToken, SLACK_SIGNING_SECRET: slack.signingSecret, OPENAI_API_KEY: 'sk-1' };
  const secrets: Record<string, string> = { ...filled, SKILLHAND_JOURNAL_KEY };
  const account = { isSignedIn: true, isDeployed: true, concurrency: 1000, secrets };
  const release = {
    version: 1,
    config: worker.config(),
    skills: worker.catalog().registry.skills,
    templates: [],
    env: { SLACK_API_URL: slack.apiUrl, SKILLHAND_MODEL: 'small', OPENAI_BASE_URL: model.url },
    secrets: Object.keys(filled),
  };

  async function answer({ path, headers, body }: Received): Promise<object> {
    if (path === '/health') return { ok: true };
    if (path.startsWith('/bucket/release.json')) return release;
    if (path.includes('account-settings'))
      return { AccountLimit: { UnreservedConcurrentExecutions: account.concurrency } };
    const [service = '', operation = ''] = String(headers['x-amz-target']).split('.');
    const input = JSON.parse(body);
    if (service.startsWith('DynamoDB')) return forward(worker.dynamo, operation, input);
    if (operation === 'StartExecution') return { started: worker.driver.wake(JSON.parse(input.input).run) };
    if (operation === 'GetParameter') {
      return account.isDeployed ? { Parameter: { Value: JSON.stringify(outputs) } } : refusal('ParameterNotFound');
    }
    const SecretString = secrets[input.SecretId.replace('skillhand/prod/', '')];
    return SecretString ? { SecretString } : refusal('ResourceNotFoundException');
  }

  const { url } = await serve(async (request, response) => {
    if (request.body.startsWith('Action=GetCallerIdentity')) {
      if (!account.isSignedIn) return response.writeHead(403).end('<E><Error><Code>ExpiredToken</Code></Error></E>');
      return response.end('<R><GetCallerIdentityResult><Arn>arn:operator</Arn></GetCallerIdentityResult></R>');
    }
    const answered = await answer(request);
    return response.writeHead('__type' in answered ? 400 : 200).end(JSON.stringify(answered));
  });
  const place = { stage: 'prod', region: 'eu-west-1', url, tables: worker.tables, stateMachineArn: 'arn:driver' };
  const outputs = { version: 1, ...place, release: { bucket: 'bucket', key: 'release.json' } };

  async function doctor() {
    const { dir } = userFolder();
    const aws = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith('AWS_')));
    const env = { ...aws, AWS_ENDPOINT_URL: url, AWS_REGION: 'eu-west-1', CDK_DOCKER: 'true', SKILLHAND_DIR: dir };
    const { status, json, stdout } = await cli(['doctor', '--stage', 'prod', '--json'], env);
    expect(existsSync(join(dir, '.skillhand')), 'no bot is opened on this machine').toBe(false);
    for (const secret of Object.values(filled)) expect(stdout).not.toContain(secret);
    const findings: Finding[] = json().findings;
    return { status, findings, failed: findings.filter((finding) => finding.status === 'failed') };
  }
  return { account, doctor, model };
}

test("a stage that is set up passes, by its own secrets and its own worker's health run", async () => {
  const { doctor, model } = await startAccount();
  const { status, findings, failed } = await doctor();
  expect([status, failed]).toEqual([0, []]);
  expect(findings.slice(-4)).toMatchObject([
    about('Slack', 'every scope'),
    about('Model', 'called a tool'),
    about('Model', 'tokens whole'),
    about('Health', 'healthy: 1.'),
  ]);
  expect(model.requests[0]?.headers.authorization).toBe('Bearer sk-1');
});

test('a low quota, and each secret that is empty or a placeholder, fails with its fix', async () => {
  const { account, doctor } = await startAccount();
  account.concurrency = 10;
  Object.assign(account.secrets, { SLACK_BOT_TOKEN: '', SLACK_SIGNING_SECRET: 'short', OPENAI_API_KEY: 'change-me' });
  expect(await doctor()).toMatchObject({
    status: 1,
    failed: [
      about('Quotas', 'only 10 functions'),
      about('Secrets', 'put-secret-value --secret-id skillhand/prod/SLACK_BOT_TOKEN'),
      about('Secrets', 'SLACK_SIGNING_SECRET is a placeholder'),
      about('Secrets', 'OPENAI_API_KEY is a placeholder'),
    ],
  });
});

test('without a stack, or without credentials, that alone fails', async () => {
  const { account, doctor } = await startAccount();
  account.isDeployed = false;
  expect((await doctor()).failed).toMatchObject([about('Stack', 'cdk deploy')]);
  account.isSignedIn = false;
  expect((await doctor()).failed).toMatchObject([about('Credentials', 'AWS_PROFILE')]);
});
