import { createHmac, randomUUID } from 'node:crypto';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CloudWatchLogs } from '@aws-sdk/client-cloudwatch-logs';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { SecretsManager } from '@aws-sdk/client-secrets-manager';
import { SFN } from '@aws-sdk/client-sfn';
import { SSM } from '@aws-sdk/client-ssm';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { s3Files } from '../../../bot/homes/aws/s3-files.ts';
import { STUCK } from '../../../bot/homes/aws/stuck.ts';
import { emptyHead } from '../../../bot/store/journal/chain.ts';
import { Journal } from '../../../bot/store/journal/journal.ts';
import { type FakeSlack, startFakeSlack } from '../../../bot/workbench/fake-slack/index.ts';
import { type ScriptedModel, startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { LOG_METRICS, type LogMetric } from '../../../lib/monitoring.ts';
import { linkPackages } from '../../catalog/mcp/servers.ts';
import { cli } from '../../support/cli.ts';
import { startGitHubSignIn } from '../../support/github.ts';
import { serve } from '../../support/loopback-server.ts';
import { mcpClient } from '../../support/mcp-client.ts';
import { deploy } from './deploy.ts';
import { modelFolder } from './embedder-bundle.ts';
import { ACCOUNT, type Emulator, REGION, startEmulator } from './emulator.ts';

// These tests follow one stage from its deploy to its removal, so they run in order.

const HOOK_SECRET = randomUUID();
const STATE_MACHINE = `arn:aws:states:${REGION}:${ACCOUNT}:stateMachine:skillhand-staging-driver`;
const FILES_BUCKET = `skillhand-staging-files-${ACCOUNT}-${REGION}`;
const PATIENTLY = { timeout: 60_000, interval: 200 };

const TEMPLATES = {
  note: {
    parameters: [{ name: 'text', type: 'string', required: true }],
    steps: [{ name: 'save', skill: 'files.file_write', input: { path: 'note.txt', text: '{{ text }}' } }],
  },
  shelf: { steps: [{ name: 'look', skill: 'files.file_list', input: {} }] },
};

const signIn = await startGitHubSignIn('a-persons-own-token');
afterAll(signIn.close);

let aws: Emulator;
let slack: FakeSlack;
let model: ScriptedModel;
let stage: Awaited<ReturnType<typeof deploy>>;

beforeAll(async () => {
  aws = await startEmulator({ enforcesIam: true });
  // Slack tries a throttled event three more times in five minutes. This one tries sooner, and so more often.
  slack = await startFakeSlack({ ackTimeoutMs: 30_000, triggerLifeMs: 60_000, retryDelaysMs: Array(60).fill(3_000) });
  model = await startScriptedModel(({ messages, results, tools }) => {
    const isCrowd = JSON.stringify(messages).includes('in the crowd');
    if (results.length > 0) return { text: isCrowd ? 'Listed.' : 'Revenue adds up to 42.' };
    if (isCrowd) return { calls: [{ skill: 'files.file_list' }], delayMs: 2_000 };
    if (tools[0]?.name === 'find_ticket') return { calls: [{ skill: 'find_ticket', input: { number: 4172 } }] };
    const table = JSON.stringify(messages).includes('skillhand-doctor.csv') ? 'skillhand-doctor.csv' : 'ventes-été.csv';
    return { calls: [{ skill: 'data_stats', input: { table } }] };
  });
  stage = await deploy(aws, await botFolder(), 'staging');
  slack.connect(`${stage.url}/slack/events`);
}, 600_000);

afterAll(() => Promise.all([stage?.close(), slack?.close(), model?.close(), aws?.close()]));

async function botFolder() {
  const dir = join(aws.home, 'bot');
  const config = {
    skills: ['data.data_stats', 'files.file_write', 'files.file_list'],
    connections: { github: signIn.connection },
    webhooks: { inventory: { template: 'shelf', channel: 'cli', secret: 'HOOK_SECRET' } },
    aws: {
      secrets: ['OPENAI_API_KEY'],
      bot_env: {
        SLACK_API_URL: slack.apiUrl,
        OPENAI_BASE_URL: model.url,
        SKILLHAND_MODEL: 'scripted',
        SKILLHAND_EMBEDDINGS_DIR: await modelFolder(),
      },
    },
  };
  const me = { version: '1.0.0', description: 'Says whose account it is.', uses: { connection: 'github' } };
  mkdirSync(join(dir, 'skills/account/me'), { recursive: true });
  writeFileSync(
    join(dir, 'skills/account/me/skill.yaml'),
    stringify({ ...me, http: { method: 'GET', url: `${signIn.url}/user` } }),
  );
  mkdirSync(join(dir, 'templates'), { recursive: true });
  writeFileSync(join(dir, 'skillhand.yaml'), stringify(config));
  for (const [template, body] of Object.entries(TEMPLATES)) {
    writeFileSync(join(dir, `templates/${template}.yaml`), stringify({ template, description: 'A drill.', ...body }));
  }
  linkPackages(dir);
  const server = ['--mcp-command', 'npx @modelcontextprotocol/server-everything', '--domain', 'demo', '--trust-hints'];
  const tools = ['--tool', 'get-tiny-image', 'trigger-elicitation-request'];
  expect(await cli(['skill', 'import', ...server, ...tools], { SKILLHAND_DIR: dir })).toMatchObject({ status: 0 });
  return dir;
}

const store = (name: string, value: string) =>
  new SecretsManager(aws.clientOptions).putSecretValue({ SecretId: `skillhand/staging/${name}`, SecretString: value });
const operator = (...args: string[]) => cli([...args, '--stage', 'staging', '--json'], aws.env);
const hmac = (secret: string, text: string) => createHmac('sha256', secret).update(text).digest('hex');
const now = () => String(Math.floor(Date.now() / 1000));

function signed(secret: string, body: string) {
  const timestamp = now();
  const signature = `v0=${hmac(secret, `v0:${timestamp}:${body}`)}`;
  return { 'content-type': 'application/json', 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature };
}

const challenge = JSON.stringify({ type: 'url_verification', challenge: 'été 夏' });
const post = (secret: string, body = challenge) =>
  fetch(`${stage.url}/slack/events`, { method: 'POST', headers: signed(secret, body), body });

function messageOf(run: string, kind: string, timeout = PATIENTLY.timeout) {
  return vi.waitUntil(
    () =>
      slack.workspace.messages.findLast(
        ({ metadata }) => metadata?.event_payload.run === run && String(metadata.event_payload.key).startsWith(kind),
      ),
    { ...PATIENTLY, timeout },
  );
}

async function journal() {
  const secret = { SecretId: 'skillhand/staging/SKILLHAND_JOURNAL_KEY' };
  const { SecretString: key = '' } = await new SecretsManager(aws.clientOptions).getSecretValue(secret);
  const files = s3Files(FILES_BUCKET, aws.clientOptions);
  return new Journal({ client: new DynamoDB(aws.clientOptions), table: 'skillhand-staging-journal', files, key });
}

const hasEnded = (run: string) =>
  vi.waitUntil(
    async () => (await (await journal()).read(emptyHead(run))).some(({ type }) => type === 'ended'),
    PATIENTLY,
  );

test('nothing is accepted on a signing secret that is empty or a placeholder, and the answer gives the fix', async () => {
  const unfilled = await post('');
  expect([unfilled.status, await unfilled.text()]).toEqual([503, expect.stringContaining('put-secret-value')]);
  for (const placeholder of ['changeme', 'your-signing-secret-goes-here']) {
    await store('SLACK_SIGNING_SECRET', placeholder);
    expect((await post(placeholder)).status).toBe(503);
  }
});

test('once the secrets are stored, a signed request is answered and any other gets 401', async () => {
  await store('SLACK_SIGNING_SECRET', `${slack.signingSecret}\n`);
  await store('SLACK_BOT_TOKEN', slack.botToken);
  await store('OPENAI_API_KEY', 'model-key');
  await store('HOOK_SECRET', HOOK_SECRET);
  await store('GITHUB_CLIENT_SECRET', 'shh');
  expect(await (await post(slack.signingSecret)).json()).toEqual({ challenge: 'été 夏' });
  for (const body of [challenge, '', '{']) expect((await post(randomUUID(), body)).status).toBe(401);
});

test('a body that arrives in base64 keeps its accents, and so its signature', async () => {
  const headers = signed(slack.signingSecret, challenge);
  const event = {
    rawPath: '/slack/events',
    headers,
    body: Buffer.from(challenge).toString('base64'),
    isBase64Encoded: true,
  };
  const request = { FunctionName: 'skillhand-staging-ingress', Payload: JSON.stringify(event) };
  const { Payload } = await new Lambda(aws.clientOptions).invoke(request);
  expect(JSON.parse(Payload?.transformToString() ?? '')).toMatchObject({
    statusCode: 200,
    body: '{"challenge":"été 夏"}',
  });
});

test('a mention with a file goes through the model to a skill and back, and no execution holds its words', async () => {
  const files = [{ name: 'ventes-été.csv', content: 'region,revenue\nnord,40\nsud,2\n' }];
  const { channel, ts } = await slack.say({ text: '@skillhand give me statistics for this table', files });
  const run = runIdOf(channel, ts);
  expect(JSON.stringify(await messageOf(run, 'answer'))).toContain('Revenue adds up to 42.');
  expect(JSON.stringify(model.requests[1]?.messages)).toMatch(/sum\W+42/);
  expect(model.requests[0]?.headers.authorization).toBe('Bearer model-key');
  expect(stage.calls.filter(({ context }) => context.run_id === run)).toHaveLength(1);

  expect(stage.pings).toEqual([expect.stringContaining('data_stats')]);

  const executionArn = `${STATE_MACHINE.replace('stateMachine', 'execution')}:${run}-1`;
  const history = JSON.stringify(await new SFN(aws.clientOptions).getExecutionHistory({ executionArn }));
  expect(history).toContain(run);
  expect(history).not.toMatch(/statistics|ventes|Revenue/);
});

test("that request was routed by meaning, with the skills' vectors from synth", async () => {
  const entries = await (await journal()).read(emptyHead(stage.calls[0]?.context.run_id ?? ''));
  expect(entries.find(({ type }) => type === 'routed')?.body).toMatchObject({ method: 'hybrid' });
  expect(stage.embedded.filter((text) => text !== 'warm')).toEqual([expect.stringContaining('give me statistics')]);
});

test("a project waits for its approval, then writes to its channel's storage", async () => {
  const { channel, ts } = await slack.say({ text: '@skillhand project run note text=hello' });
  const run = runIdOf(channel, ts);
  const prompt = await messageOf(run, 'prompt');
  expect((await operator('project', 'status', run)).json()).toMatchObject({ status: 'waiting' });
  expect(stage.calls.filter(({ context }) => context.run_id === run)).toEqual([]);

  await slack.click({ message: prompt, label: 'Approve' });
  expect(JSON.stringify(await messageOf(run, 'answer'))).toContain('Saved note.txt');
  const { Contents = [] } = await new S3(aws.clientOptions).listObjectsV2({
    Bucket: FILES_BUCKET.replace('files', 'storage'),
  });
  expect(new Set(Contents.map(({ Key }) => Key?.split('/', 2).join('/')))).toEqual(new Set([`files/${channel}`]));
});

test("an MCP server's tools share one function, which returns a file and waits for an answer while no worker runs", async () => {
  const { Functions = [] } = await new Lambda(aws.clientOptions).listFunctions({});
  expect(Functions.filter((it) => it.Description?.startsWith('demo.'))).toMatchObject([
    { Description: 'demo.mcp@1.0.0' },
  ]);
  const { Role: own } = Functions.find((it) => it.Description?.startsWith('demo.'));
  expect(Functions.filter(({ Role }) => Role === own)).toHaveLength(1);
  expect((await operator('skill', 'run', 'demo.get_tiny_image', '--out', aws.home)).stdout).toContain(
    'get-tiny-image.png',
  );

  const { payload } = await slack.command({ command: '/skill', text: 'run demo.trigger_elicitation_request' });
  const run = runIdOf(String(payload.trigger_id));
  await slack.click({ message: await messageOf(run, 'prompt'), label: 'Approve' });
  const isQuestion = ({ text }) => text?.includes('demo asks');
  const {
    channel,
    ts,
    thread_ts: threadTs = ts,
  } = await vi.waitUntil(() => slack.workspace.messages.find(isQuestion), PATIENTLY);
  await slack.say({ channel, threadTs, text: '@skillhand name=Ada' });
  expect(JSON.stringify(await messageOf(run, 'answer'))).toContain('Name: Ada');
  expect(stage.calls.filter(({ context }) => context.run_id === run)).toHaveLength(1);
});

test('a signed webhook starts its template, and an unsigned one does not', async () => {
  const send = (secret: string, timestamp = now()) =>
    fetch(`${stage.url}/hooks/inventory`, {
      method: 'POST',
      headers: {
        'x-skillhand-timestamp': timestamp,
        'x-skillhand-signature': `sha256=${hmac(secret, `${timestamp}.{}`)}`,
      },
      body: '{}',
    });
  expect((await send(randomUUID())).status).toBe(401);
  const accepted = await send(HOOK_SECRET);
  expect(accepted.status).toBe(202);
  await hasEnded(((await accepted.json()) as { run: string }).run);
});

test('the official MCP client reads with a token, and its effect waits for approval in Slack', async () => {
  const { id, token } = (await operator('token', 'create', '--user', 'U0MEMBER')).json();
  const client = await mcpClient(stage.url, token);
  const toEnd = async (run: string) => {
    await hasEnded(run);
    return (await client.callTool({ name: 'skillhand-follow_run', arguments: { run } })).structuredContent;
  };
  const listening = await client.listen({ toolsListChanged: true });
  await listening.close();
  const table = { name: 'sales.csv', text: 'revenue\n40\n2\n' };
  const read = await (await mcpClient(stage.url, token, 'legacy')).callTool({
    name: 'data_data_stats',
    arguments: { table },
  });
  expect(await toEnd(read.structuredContent.run)).toMatchObject({ status: 'completed', data: { rows: 2 } });

  const { run, status } = (await client.callTool({ name: 'project_note', arguments: { text: 'hi' } }))
    .structuredContent;
  expect(status).not.toBe('completed');
  await slack.click({ message: await messageOf(run, 'prompt'), label: 'Approve' });
  expect((await toEnd(run)).status).toBe('completed');
  await operator('token', 'revoke', id);
  await expect(client.listTools()).rejects.toThrow(/401|revoked/);
});

test('a person signs in through the ingress, and the skill acts as them', async () => {
  const { payload } = await slack.command({
    command: '/skill',
    text: 'run account.me',
    channel: slack.dm('member').id,
  });
  const run = runIdOf(String(payload.trigger_id));
  await slack.click({ message: await messageOf(run, 'prompt'), label: 'Connect' });
  // The emulator serves the API under a path, and not at the name that it gives the ingress.
  const hop = (url: string) => fetch(url.replace(/^https:.*?(?=\/connect)/, stage.url), { redirect: 'manual' });
  let page = await hop(slack.modal().blocks[0].accessory.url);
  while (page.status === 302) page = await hop(page.headers.get('location'));
  await slack.submit({ view: slack.modal(), values: { code: />(\d{6})</.exec(await page.text())[1] } });
  await messageOf(run, 'answer');
  const { status, steps } = (await operator('project', 'status', run)).json();
  expect([status, JSON.stringify(steps.me.output)]).toEqual(['completed', expect.stringContaining('ann')]);
});

test('the ingress serves a client document, whose id is its own address', async () => {
  const document = await (await fetch(`${stage.url}/import-metadata.json`)).json();
  expect(document.client_id).toMatch(/^https:\/\/.+\/import-metadata\.json$/);
});

test("a request that was stored but never woken is woken by the journal's stream", async () => {
  const run = runIdOf(randomUUID());
  const ask = { kind: 'template', template: 'shelf', input: {} };
  const body = { via: 'cli', user: 'operator', channel: 'cli', ask, attachments: [] };
  await (await journal()).append(emptyHead(run), [{ type: 'requested', at: Date.now(), body }]);
  await hasEnded(run);
});

test('an execution that is stopped is replaced', async () => {
  const { channel, ts } = await slack.say({ text: '@skillhand project run note text=later' });
  const run = runIdOf(channel, ts);
  await messageOf(run, 'prompt');
  const sfn = new SFN(aws.clientOptions);
  await sfn.stopExecution({ executionArn: `${STATE_MACHINE.replace('stateMachine', 'execution')}:${run}-1` });
  await vi.waitFor(async () => {
    const { executions = [] } = await sfn.listExecutions({ stateMachineArn: STATE_MACHINE, statusFilter: 'RUNNING' });
    expect(executions.map(({ name }) => name)).toContainEqual(expect.stringContaining(`${run}-x`));
  }, PATIENTLY);
});

test('30 requests at once all finish, though the account runs 10 functions at a time', async () => {
  const asked = Array.from({ length: 30 }, (_, at) =>
    slack.say({ text: `@skillhand list my files, ${at} in the crowd` }),
  );
  const runs = (await Promise.all(asked)).map(({ channel, ts }) => runIdOf(channel, ts));
  const answers = await Promise.all(runs.map((run) => messageOf(run, 'answer', 400_000)));
  expect(answers.filter((answer) => !JSON.stringify(answer).includes('Listed.'))).toEqual([]);
  for (const run of runs) expect(stage.calls.filter(({ context }) => context.run_id === run)).toHaveLength(1);
  const entries = await Promise.all(runs.map(async (run) => (await journal()).read(emptyHead(run))));
  expect(JSON.stringify(entries)).toContain('Lambda is throttling the skill.');
}, 450_000);

test('a run whose worker is killed every time is stopped, with the alarm raised and its requester told', async () => {
  const { channel, ts } = await slack.say({ text: '@skillhand sum up this poisoned request' });
  const run = runIdOf(channel, ts);
  const isTold = () =>
    slack.workspace.messages.some((it) => it.thread_ts === ts && /keeps being cut off/.test(it.text));
  await vi.waitUntil(isTold, { ...PATIENTLY, timeout: 150_000 });
  await hasEnded(run);
  expect(statSync(stage.deathsFile).size).toBe(3);
  rmSync(stage.deathsFile);
  expect((await operator('project', 'status', run)).json()).toMatchObject({ status: 'failed' });

  // MiniStack feeds no alarm. These are the two things that `failed-driver` and `stuck-runs` count.
  const failed = await new SFN(aws.clientOptions).listExecutions({
    stateMachineArn: STATE_MACHINE,
    statusFilter: 'FAILED',
  });
  expect(failed.executions?.map(({ name }) => name)).toContain(`${run}-1`);
  const { events = [] } = await new CloudWatchLogs(aws.clientOptions).filterLogEvents({
    logGroupName: '/skillhand/staging/bot',
  });
  expect(events.filter(({ message }) => message?.includes(run) && message.includes(`"msg":"${STUCK}"`))).toHaveLength(
    1,
  );
}, 240_000);

test('with --stage the CLI runs a skill on a file, reads the deployed catalog and verifies the journal', async () => {
  const stats = await operator('skill', 'run', 'data.data_stats', '--file', 'table=samples/sales.csv');
  expect(stats.json()).toMatchObject({ code: 200, data: { rows: 144 } });
  expect((await operator('skill', 'show', 'docs.image_ocr')).stderr).toContain('There is no skill');
  const verified = await operator('audit', 'verify');
  expect(verified.status, verified.stdout + verified.stderr).toBe(0);

  const absent = await cli(['project', 'list', '--stage', 'prod'], aws.env);
  expect(absent).toMatchObject({ status: 2, stderr: expect.stringContaining('cdk deploy -c stage=prod') });
});

test('doctor --live runs the whole path on the stage, names a network that is cut, and leaves nothing in Slack', async () => {
  // The emulator serves the API under a path, and not at the name that it gives the ingress.
  const ssm = new SSM(aws.clientOptions);
  const Name = '/skillhand/staging/outputs';
  const outputs = JSON.parse((await ssm.getParameter({ Name })).Parameter.Value);
  await ssm.putParameter({
    Name,
    Type: 'String',
    Overwrite: true,
    Value: JSON.stringify({ ...outputs, url: stage.url }),
  });
  const inSlack = () => [slack.workspace.messages.length, slack.files.all().length];
  const before = inSlack();
  async function doctor() {
    const args = ['doctor', '--live', '--channel', 'ops', '--yes', '--stage', 'staging', '--json'];
    const { findings } = (await cli(args, { ...aws.env, CDK_DOCKER: 'true' })).json();
    expect(inSlack()).toEqual(before);
    return findings.slice(findings.findIndex(({ check }) => check === 'Channel'));
  }

  const findings = await doctor();
  expect(findings.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(findings.map(({ message }) => message)).toContain(
    'data.data_stats read the file, across the isolated network.',
  );
  expect(findings.map(({ check }) => check).slice(-5)).toEqual(['File in', 'Skill', 'Skill', 'Planner', 'Clean-up']);
  expect(
    stage.functions.find(({ Properties }) => /data_stats/.test(Properties.FunctionName)).Properties,
  ).toHaveProperty('VpcConfig');

  const endpoint = await serve((_, response) => response.writeHead(403).end());
  stage.network.carry = (event) => event.replaceAll(aws.url, endpoint.url);
  onTestFinished(() => void (stage.network.carry = (event) => event));
  expect((await doctor()).filter(({ status }) => status !== 'ok')).toMatchObject([
    { check: 'Skill', message: expect.stringMatching(/cannot reach its files.*403.*S3 endpoint/) },
  ]);
}, 240_000);

test('the daily round looks at the run that is still open', async () => {
  const event = { 'detail-type': 'Scheduled Event', time: new Date().toISOString(), detail: {} };
  await new Lambda(aws.clientOptions).invoke({
    FunctionName: 'skillhand-staging-waker',
    Payload: JSON.stringify(event),
  });
  const { executions = [] } = await new SFN(aws.clientOptions).listExecutions({ stateMachineArn: STATE_MACHINE });
  const lookedAt = executions.flatMap(({ name = '' }) => name.split(`-${event.time.slice(0, 10)}`).slice(0, -1));
  // An event that Slack sent again after its run had ended leaves a mark, which this round also clears.
  const journals = await Promise.all(lookedAt.map(async (run) => (await journal()).read(emptyHead(run))));
  expect(journals.filter((entries) => !entries.some(({ type }) => type === 'ended'))).toHaveLength(1);
});

test("the bot's log has the lines and fields that the dashboard reads, and no secret", async () => {
  const { events = [] } = await new CloudWatchLogs(aws.clientOptions).filterLogEvents({
    logGroupName: '/skillhand/staging/bot',
  });
  const log = events.map(({ message }) => message).join('\n');
  const lines = (log.match(/^\{.*\}$/gm) ?? []).map((line) => JSON.parse(line));
  for (const { message, field = 'run' } of Object.values<LogMetric>(LOG_METRICS).filter((it) => it.message !== STUCK)) {
    expect(lines.find(({ msg }) => msg === message)).toHaveProperty(field);
  }
  for (const secret of [slack.botToken, slack.signingSecret, HOOK_SECRET, 'model-key'])
    expect(log).not.toContain(secret);
});

test("erasure, which only the keeper may do, removes a person's files", async () => {
  const [run] = stage.calls.map(({ context }) => context.run_id);
  const countFiles = async () =>
    (await new S3(aws.clientOptions).listObjectsV2({ Bucket: FILES_BUCKET, Prefix: `runs/${run}/` })).KeyCount;
  expect(await countFiles()).toBe(1);
  const erased = await operator('user', 'erase', slack.users.member.id, '--yes');
  expect(erased).toMatchObject({ status: 0 });
  expect(await countFiles()).toBe(0);
});

test('the data outlives cdk destroy', async () => {
  await stage.destroy();
  expect((await new Lambda(aws.clientOptions).listFunctions()).Functions).toEqual([]);
  expect((await (await journal()).read(emptyHead(stage.calls.at(-1)?.context.run_id ?? ''))).length).toBeGreaterThan(0);
  expect((await new S3(aws.clientOptions).listObjectsV2({ Bucket: FILES_BUCKET })).KeyCount).toBeGreaterThan(0);
});
