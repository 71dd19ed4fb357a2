import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { DynamoDB } from '@aws-sdk/client-dynamodb';
import pLimit from 'p-limit';
import { pino } from 'pino';
import { loadConfig } from '../../../bot/catalog/config/load-config.ts';
import { functionsOf } from '../../../bot/catalog/registry/registry.ts';
import { runIdOf } from '../../../bot/engine/record/request.ts';
import { allTools } from '../../../bot/engine/rights/offered.ts';
import { answerRequest } from '../../../bot/homes/aws/ingress.ts';
import { skillFunctionName } from '../../../bot/homes/aws/names.ts';
import { Stage } from '../../../bot/homes/aws/stage.ts';
import { workerOf } from '../../../bot/homes/aws/worker.ts';
import { loadCatalog } from '../../../bot/homes/load-catalog.ts';
import { operatorOf } from '../../../bot/operations/operator.ts';
import { normalized, vectorToBytes } from '../../../bot/planner/embeddings/embedder.ts';
import { embedCatalog } from '../../../bot/planner/router/skill-vectors.ts';
import { startFakeSlack } from '../../../bot/workbench/fake-slack/index.ts';
import { type Script, startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { startSkillProcess } from '../../support/skill-process.ts';
import { testStore } from '../../support/store.ts';

export interface AwsCall {
  service: 'DynamoDB' | 'Step Functions' | 'Secrets Manager' | 'S3' | 'Lambda';
  /** For Lambda, the skill's id or `embedder`. */
  operation: string;
  input: ReturnType<typeof JSON.parse>;
}

/** An error's name and HTTP status. */
export type Refusal = [name: string, status: number];

const SERVICES = {
  DynamoDB_20120810: 'DynamoDB',
  AWSStepFunctions: 'Step Functions',
  secretsmanager: 'Secrets Manager',
};

/** Counts letters, which is enough to be told from no vector at all. */
const vectorOf = (text: string) =>
  normalized(Float32Array.from('abcdefghijklmnopqrstuvwxyz', (letter) => text.split(letter).length));

/**
 * The real ingress and worker in this process, with the real SDK clients and real skill processes. AWS is played on
 * loopback, so that each call can be watched, held or refused. Unlike the emulator, it needs no deploy.
 */
export async function startAccount(dir: string, script: Script) {
  const [slack, model, store] = await Promise.all([
    startFakeSlack({ ackTimeoutMs: 60_000 }),
    startScriptedModel(script),
    testStore(),
  ]);
  const config = loadConfig(dir);
  const has = { workspace: true, model: true };
  const catalog = await loadCatalog({ dir, cacheDir: join(dir, '.cache'), config, settings: {}, has });
  const functions = functionsOf(catalog.registry.skills);
  const processes = new Map(
    await Promise.all(functions.map(async (it) => [it.manifest.id, await startSkillProcess(it)] as const)),
  );
  const vectors = await embedCatalog(allTools(catalog), {
    model: 'letters',
    embed: async (texts) => texts.map(vectorOf),
  });
  const secrets = {
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_SIGNING_SECRET: slack.signingSecret,
    OPENAI_API_KEY: 'key',
    SKILLHAND_JOURNAL_KEY: '0123456789abcdef',
  };
  const objects = new Map<string, Buffer>();
  const executions = new Map<string, Promise<void>>();
  const inTurn = pLimit(1);

  function callOf({ method = '', url = '', headers }: IncomingMessage, body: Buffer): AwsCall {
    const [target = '', operation] = String(headers['x-amz-target']).split('.');
    if (operation) return { service: SERVICES[target], operation, input: JSON.parse(String(body)) };
    const name = /functions\/([^/]+)/.exec(url)?.[1];
    if (!name) return { service: 'S3', operation: method, input: { key: url.split('?')[0], body } };
    const skill = functions.find(({ manifest }) => skillFunctionName('prod', manifest) === name);
    return { service: 'Lambda', operation: skill?.manifest.id ?? 'embedder', input: JSON.parse(String(body)) };
  }

  async function answer({ service, operation, input }: AwsCall): Promise<object> {
    if (service === 'DynamoDB') {
      const method = operation.replace(/^./, (first) => first.toLowerCase());
      return DynamoDB.prototype[method].call(store.client, input);
    }
    if (service === 'Secrets Manager') return { SecretString: secrets[input.SecretId.split('/').pop()] };
    if (service === 'S3')
      return operation === 'PUT' ? objects.set(input.key, input.body) : (objects.get(input.key) as Buffer);
    if (service === 'Step Functions') {
      if (!executions.has(input.name)) executions.set(input.name, execute(JSON.parse(input.input)));
      return {};
    }
    if (operation === 'embedder') return input.texts.map((it) => vectorToBytes(vectorOf(it)).toString('base64'));
    return inTurn(async () => (await processes.get(operation)?.invoke(input))?.body);
  }

  async function execute(first) {
    for (let turn = first; ; await account.sleep(turn.waitSeconds * 1000)) {
      turn = await instances.worker(turn, { getRemainingTimeInMillis: () => 900_000 });
      if (turn.next !== 'sleep') return;
    }
  }

  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.url === '/slack/events') {
      const reply = await answerRequest(instances.ingress, {
        rawPath: request.url,
        headers: request.headers as never,
        body: String(body),
      });
      return void response.writeHead(reply.statusCode).end(reply.body);
    }
    const call = callOf(request, body);
    account.calls.push(call);
    const refuse = ([name, status]: Refusal) => response.writeHead(status, { 'x-amzn-errortype': name }).end('{}');
    const refusal = await account.intercept(call);
    if (refusal) return void refuse(refusal);
    await answer(call).then(
      (it) => response.end(it instanceof Buffer ? it : call.service === 'S3' ? '' : JSON.stringify(it)),
      (error) => refuse([error.name, 400]),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  slack.connect(`${url}/slack/events`);
  const usualEnv = process.env;
  process.env = { ...usualEnv, AWS_ENDPOINT_URL: url, AWS_ACCESS_KEY_ID: 'test', AWS_SECRET_ACCESS_KEY: 'test' };

  const resources = {
    stage: 'prod',
    region: 'eu-west-1',
    tables: store.tables,
    filesBucket: 'files',
    stateMachineArn: 'arn',
  };
  const release = {
    ...{
      config,
      skills: catalog.registry.skills,
      templates: catalog.templates,
      embeddingModel: 'letters',
      secrets: Object.keys(secrets),
    },
    env: { SLACK_API_URL: slack.apiUrl, OPENAI_BASE_URL: model.url, SKILLHAND_MODEL: 'scripted' },
  };
  const lines: string[] = [];
  const log = pino({ level: 'warn' }, { write: (line) => lines.push(line) });
  const newStage = () => new Stage(resources as never, release as never, log);
  const newInstances = () => ({ ingress: newStage(), worker: workerOf(newStage(), vectors) });
  let instances = newInstances();

  const account = {
    slack,
    model,
    calls: [] as AwsCall[],
    warnings: () => lines.map((line) => JSON.parse(line)),
    intercept: (_: AwsCall): Refusal | undefined | Promise<Refusal | undefined> => undefined,
    /** How the state machine waits. */
    sleep: (ms: number): unknown => sleep(ms),
    /** From now on, requests meet functions that have just started. */
    goCold: () => void (instances = newInstances()),
    operator: async () => operatorOf(await newStage().core(await newStage().workspace())),
    idle: () => Promise.all(executions.values()),
    /** Mentions the bot, and waits until no execution is left. */
    async chat(text: string) {
      const { channel, ts } = await slack.say({ text: `@skillhand ${text}` });
      await account.idle();
      const [view] = await (await account.operator()).views([runIdOf(channel, ts)]);
      return view;
    },
    async close() {
      process.env = usualEnv;
      server.close().closeAllConnections();
      await Promise.all([
        slack.close(),
        model.close(),
        store.close(),
        ...[...processes.values()].map((it) => it.stop()),
      ]);
    },
  };
  return account;
}
