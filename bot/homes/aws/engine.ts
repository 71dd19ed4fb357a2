import { tmpdir } from 'node:os';
import { LambdaClient } from '@aws-sdk/client-lambda';
import { SchedulerClient } from '@aws-sdk/client-scheduler';
import { STSClient } from '@aws-sdk/client-sts';
import type { Engine } from '../../engine/engine.ts';
import { lambdaClientOptions } from '../../engine/invoke/lambda-invoker.ts';
import { skillFunctions } from '../../engine/invoke/warming.ts';
import { messageOf } from '../../errors.ts';
import { chooseEmbedder } from '../../planner/embeddings/choose-embedder.ts';
import type { Embedder } from '../../planner/embeddings/embedder.ts';
import { modelFromEnv } from '../../planner/model/model-from-env.ts';
import { createRouter } from '../../planner/router/create-router.ts';
import type { SkillVectors } from '../../planner/router/skill-vectors.ts';
import { assembleEngine } from '../assemble-engine.ts';
import { tracerFromEnv } from '../traces.ts';
import type { LooseEnds } from './loose-ends.ts';
import { JOURNAL_KEY, skillFunctionName, WORKER_SECRETS } from './names.ts';
import { embedderFunction, keeperFunction } from './own-functions.ts';
import { eventBridgeScheduler } from './scheduler.ts';
import type { Stage } from './stage.ts';
import { grantStorage } from './storage-grant.ts';

type Env = Record<string, string | undefined>;

/** A warm embedder answers well within this. A cold one takes seconds, and the request is routed without it. */
const WARM_EMBEDDER_MS = 1_000;

/** Gives the worker its engine. That stays the same, with its router's index, until a secret changes. */
export function engineSource(stage: Stage, vectors: SkillVectors, looseEnds: LooseEnds): () => Promise<Engine> {
  let current: { secrets: string; engine: Engine } | undefined;
  return async () => {
    const names = [
      JOURNAL_KEY,
      'SLACK_BOT_TOKEN',
      ...WORKER_SECRETS.filter((name) => stage.release.secrets.includes(name)),
    ];
    const values = await Promise.all(names.map(async (name) => [name, await stage.secrets.find(name)]));
    const secrets = JSON.stringify(values);
    if (current?.secrets !== secrets) {
      const env = { ...stage.release.env, ...Object.fromEntries(values) };
      current = { secrets, engine: await openEngine(stage, env, vectors, looseEnds) };
    }
    return current.engine;
  };
}

/** The AWS home. */
async function openEngine(stage: Stage, env: Env, vectors: SkillVectors, looseEnds: LooseEnds): Promise<Engine> {
  const { resources, clientOptions, log } = stage;
  const lambda = new LambdaClient({ ...lambdaClientOptions(), region: resources.region });
  const sts = new STSClient(clientOptions);
  const embedder = await unlessFaulty(stage, () => embedderOf(stage, lambda, env));
  const onFallback = (error: unknown): void => log.warn({ reason: messageOf(error) }, 'A request was routed lexically');
  const waitMs = stage.release.embeddingModel ? WARM_EMBEDDER_MS : undefined;

  return assembleEngine({
    ...(await stage.parts(await stage.workspace())),
    model: await unlessFaulty(stage, async () => modelFromEnv(env)),
    embedder,
    finishLater: (work) => looseEnds.add(work),
    trace: tracerFromEnv(env),
    ...skillFunctions(lambda, ({ manifest }) => skillFunctionName(resources.stage, manifest)),
    scheduler: eventBridgeScheduler(new SchedulerClient(clientOptions), resources.schedules),
    keeper: keeperFunction(lambda, resources.stage),
    createRouter: (tools) => createRouter(tools, { embedder, vectors, onFallback, waitMs }),
    grantStorage: (manifest, channel) => grantStorage(sts, resources, manifest, channel),
    // Only a skill's own role can read its secrets.
    secretsOf: () => [],
  });
}

async function embedderOf(
  { release, resources }: Stage,
  lambda: LambdaClient,
  env: Env,
): Promise<Embedder | undefined> {
  if (release.embeddingModel) return embedderFunction(lambda, resources.stage, release.embeddingModel);
  return (await chooseEmbedder({ env, cacheDir: tmpdir(), download: 'never' })).embedder;
}

/** Synth has checked the settings, so the fault is a key that is not filled in. Requests are still answered. */
function unlessFaulty<Part>({ log }: Stage, open: () => Promise<Part>): Promise<Part | undefined> {
  return open().catch((error: unknown) => {
    log.error({ reason: messageOf(error) }, 'A model is off until its key is in Secrets Manager');
    return undefined;
  });
}
