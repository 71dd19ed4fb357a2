import { rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { dot } from '../../../bot/planner/embeddings/embedder.ts';
import { localEmbedder } from '../../../bot/planner/embeddings/local-embedder.ts';
import { DEFAULT_MODEL, downloadModel } from '../../../bot/planner/embeddings/model-hub.ts';
import { createRouter } from '../../../bot/planner/router/create-router.ts';
import { catalog, chart, onCall, resize } from '../router/catalog.ts';
import reference from './fixtures/reference-vectors.json' with { type: 'json' };
import { scratchFolder } from './scratch-folder.ts';

const modelFolder = join(tmpdir(), `skillhand-model-${DEFAULT_MODEL.revision}`);
beforeAll(
  () => downloadModel(DEFAULT_MODEL, modelFolder, process.env.HF_ENDPOINT || 'https://huggingface.co'),
  600_000,
);

function start(folder = modelFolder, idleMs?: number) {
  const embedder = localEmbedder({ model: 'default', folder, idleMs });
  onTestFinished(() => embedder.close());
  return embedder;
}

test('vectors agree with those of sentence-transformers, also past the attention window and the token limit', async () => {
  const vectors = await start().embed(
    reference.map(({ text }) => text),
    'request',
  );
  for (const [index, { vector }] of reference.entries()) {
    expect(dot(vectors[index] as Float32Array, Float32Array.from(vector))).toBeGreaterThan(0.997);
  }
});

test('a request in Chinese fits an English skill, small talk fits none, and a paraphrase ranks its skill first', async () => {
  const router = createRouter(catalog, { embedder: start(), waitMs: Number.POSITIVE_INFINITY });
  const choice = async (text: string) => {
    const { fits, candidates } = await router.shortlist({ text });
    return fits ? candidates[0]?.id : undefined;
  };
  expect(await choice('用这张表画一个饼图')).toBe(chart.id);
  expect(await choice('把这些照片缩小')).toBe(resize.id);
  expect(await choice('hi')).toBeUndefined();
  expect(await choice("what's the weather")).toBeUndefined();

  const paraphrase = await router.shortlist({ text: 'which engineer is on duty for billing' });
  expect(paraphrase.candidates[0]?.id).toBe(onCall.id);
});

test('the model is unloaded when idle, a failed load is reported, and the next request loads it again', async () => {
  const link = join(await scratchFolder(), 'model');
  await symlink(modelFolder, link);
  const embedder = start(link, 1);
  const first = await embedder.embed(['hello'], 'request');
  await rm(link);
  await sleep(10);
  await expect(embedder.embed(['hello'], 'request')).rejects.toThrow('config.json');
  await symlink(modelFolder, link);
  expect(await embedder.embed(['hello'], 'request')).toEqual(first);
});
