import { readFileSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import fc from 'fast-check';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { dot } from '../../../bot/planner/embeddings/embedder.ts';
import { openTokenizer } from '../../../bot/planner/embeddings/encoder/tokenizer.ts';
import { localEmbedder } from '../../../bot/planner/embeddings/local-embedder.ts';
import { DEFAULT_MODEL, downloadModel } from '../../../bot/planner/embeddings/model-hub.ts';
import { createRouter } from '../../../bot/planner/router/create-router.ts';
import { root } from '../../support/cli.ts';
import { catalog, chart, onCall, resize } from '../router/catalog.ts';
import reference from './fixtures/reference-vectors.json' with { type: 'json' };
import { scratchFolder } from './scratch-folder.ts';

const modelFolder = join(tmpdir(), `skillhand-model-${DEFAULT_MODEL.revision}`);
beforeAll(
  () => downloadModel(DEFAULT_MODEL, modelFolder, process.env.HF_ENDPOINT || 'https://huggingface.co'),
  600_000,
);

function start(folder = modelFolder) {
  const embedder = localEmbedder({ model: 'default', folder });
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

test('a failed load is reported, the next text loads the model, and none is taken once it is closed', async () => {
  const link = join(await scratchFolder(), 'model');
  const embedder = start(link);
  await expect(embedder.embed(['hello'], 'request')).rejects.toThrow('config.json');
  expect(embedder.isCold?.()).toBe(true);
  await symlink(modelFolder, link);
  expect(await embedder.embed(['hello'], 'request')).toHaveLength(1);
  expect(embedder.isCold?.()).toBe(false);
  const unfinished = embedder.embed(['one', 'two'], 'request');
  embedder.close();
  await expect(unfinished).rejects.toThrow('closed');
});

test('a text has one vector of length 1, whatever is embedded before it or at the same time', async () => {
  const embedder = start();
  const texts = ['', ' ', '\ud800', '\0', 'a', 'a b', 'a b c', '='.repeat(5_000), '汉'.repeat(5_000), '<|return|>'];
  const inTurn = await embedder.embed(texts.toReversed(), 'request');
  const atOnce = await Promise.all(texts.map((text) => embedder.embed([text], 'request')));
  expect(atOnce.flat()).toEqual(inTurn.toReversed());
  for (const vector of inTurn) expect(dot(vector, vector)).toBeCloseTo(1, 4);
});

test("texts are cut into the same tokens as by Hugging Face's tokenizer", () => {
  const json = (name: string) => JSON.parse(readFileSync(join(modelFolder, name), 'utf8'));
  const theirs = new Tokenizer(json('tokenizer.json'), json('tokenizer_config.json'));
  const ours = openTokenizer(join(modelFolder, 'tokenizer.json'));
  const agrees = (text: string) => {
    expect(ours(text, Infinity)).toEqual(theirs.encode(text).ids.slice(1, -1));
  };
  const piece = fc.oneof(
    fc.lorem(),
    fc.string(),
    fc.string({ unit: 'binary' }),
    fc.constantFrom("I'LL", "we've", '把这些照片缩小', 'größer', '\r\n', '\t', '  ', '":', '\\"', '12345', '🙂'),
  );
  fc.assert(
    fc.property(fc.array(piece), (pieces) => agrees(pieces.join(''))),
    { seed: 1, numRuns: 2_000 },
  );
  for (const page of ['README.md', 'bot/language/zh.ts']) agrees(readFileSync(join(root, page), 'utf8'));
});
