import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Lambda } from '@aws-sdk/client-lambda';
import { expect, onTestFinished, test } from 'vitest';
import { embedderFunction } from '../../../bot/homes/aws/own-functions.ts';
import { dot } from '../../../bot/planner/embeddings/embedder.ts';
import { stageEmbedder } from '../../../lib/bundles.ts';
import reference from '../../planner/embeddings/fixtures/reference-vectors.json' with { type: 'json' };
import { startEmbedder } from './embedder-bundle.ts';
import { serveFunctions } from './emulator.ts';

test("the embedder's bundle, with no node_modules in reach, is loaded by its ping and gives the worker the reference vector", async () => {
  const scratch = await mkdtemp(join(tmpdir(), 'skillhand-embedder-'));
  onTestFinished(() => rm(scratch, { recursive: true, force: true }));
  const context = await stageEmbedder(scratch);
  const bundle = await startEmbedder(context);
  onTestFinished(bundle.close);
  // Had the ping not loaded the model, nothing could now.
  await rm(join(context, 'embedder/model'));
  const lambda = await serveFunctions((_, event) => bundle.handle(event));
  onTestFinished(lambda.close);

  const embedder = embedderFunction(new Lambda({ endpoint: lambda.url, region: 'us-east-1' }), 'prod', 'default');
  const [{ text, vector }] = reference;
  const [embedded] = await embedder.embed([text], 'request');
  expect(dot(embedded as Float32Array, Float32Array.from(vector))).toBeGreaterThan(0.997);
});
