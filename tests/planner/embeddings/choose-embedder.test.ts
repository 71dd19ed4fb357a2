import { readdir, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UsageError } from '../../../bot/errors.ts';
import { chooseEmbedder } from '../../../bot/planner/embeddings/choose-embedder.ts';
import { serve } from '../../support/loopback-server.ts';
import { scratchFolder } from './scratch-folder.ts';

/** Answers in reverse order, as the protocol allows, with vectors that are not of length 1. */
function embeddingServer(vectorOf = (text: string) => (text === 'a' ? [2, 0] : [0, 5])) {
  return serve(({ body }, response) => {
    const data = JSON.parse(body).input.map((text: string, index: number) => ({ index, embedding: vectorOf(text) }));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data: data.reverse() }));
  });
}

async function endpoint(env: NodeJS.ProcessEnv, cacheDir: string) {
  const { embedder } = await chooseEmbedder({
    env: { SKILLHAND_EMBEDDINGS: 'endpoint', ...env },
    cacheDir,
    download: 'never',
  });
  return async (texts: string[], purpose: 'catalog' | 'request') =>
    (await embedder?.embed(texts, purpose))?.map((vector) => [...vector]);
}

test.each([
  ['off', 'wait', 'off'],
  ['local', 'never', 'missing'],
] as const)('%s with download: %s is lexical and asks the hub for nothing', async (choice, download, state) => {
  const hub = await serve((_, response) => response.end());
  const env = { SKILLHAND_EMBEDDINGS: choice, HF_ENDPOINT: hub.url };
  const embeddings = await chooseEmbedder({ env, cacheDir: await scratchFolder(), download });
  expect(embeddings.embedder).toBeUndefined();
  expect(embeddings.status()).toEqual({ state, message: expect.stringContaining('lexical') });
  expect(hub.received).toEqual([]);
});

test('a background download holds up neither the caller nor a request, and closing ends it', async () => {
  const hub = await serve(() => {});
  const env = { HF_ENDPOINT: hub.url };
  const embeddings = await chooseEmbedder({ env, cacheDir: await scratchFolder(), download: 'background' });
  await expect(embeddings.embedder?.embed(['a'], 'request')).rejects.toThrow('Downloading');
  embeddings.close();
  await expect.poll(() => embeddings.status().state, { timeout: 20_000 }).toBe('missing');
});

test.each([
  [{ SKILLHAND_EMBEDDINGS: 'yes' }, 'local, endpoint or off'],
  [{ SKILLHAND_EMBEDDINGS: 'endpoint' }, 'OPENAI_API_KEY'],
  [{ SKILLHAND_EMBEDDINGS: 'endpoint', SKILLHAND_EMBEDDINGS_URL: 'localhost:1' }, 'SKILLHAND_EMBEDDINGS_URL'],
])('the wrong setting %o is refused with its fix', async (env, fix) => {
  const choosing = chooseEmbedder({ env, download: 'never' });
  await expect(choosing).rejects.toThrow(UsageError);
  await expect(choosing).rejects.toThrow(fix);
});

test("an endpoint's vectors come in the order of the texts, and the planner's key stays with its own server", async () => {
  const server = await embeddingServer();
  for (const name of ['OPENAI_BASE_URL', 'SKILLHAND_EMBEDDINGS_URL']) {
    const embed = await endpoint({ [name]: server.url, OPENAI_API_KEY: 'planner' }, await scratchFolder());
    expect(await embed(['a', 'b'], 'request')).toEqual([
      [1, 0],
      [0, 1],
    ]);
  }
  expect(server.received.map(({ headers }) => headers.authorization)).toEqual(['Bearer planner', 'Bearer none']);
});

test('an endpoint that returns empty vectors is an error', async () => {
  const embed = await endpoint({ OPENAI_BASE_URL: (await embeddingServer(() => [])).url }, await scratchFolder());
  await expect(embed(['a'], 'catalog')).rejects.toThrow('embedding model');
});

test("a skill's vector outlives a restart, a request's is never stored, and a damaged one is computed again", async () => {
  const [server, cacheDir] = [await embeddingServer(), await scratchFolder()];
  const start = () => endpoint({ OPENAI_BASE_URL: server.url }, cacheDir);
  await (await start())(['a'], 'catalog');
  await (await start())(['private'], 'request');
  const stored = await readdir(join(cacheDir, 'vectors-v1'));
  expect(stored).toHaveLength(1);

  expect(await (await start())(['b', 'a'], 'catalog')).toEqual([
    [0, 1],
    [1, 0],
  ]);
  await truncate(join(cacheDir, 'vectors-v1', stored[0] as string), 3);
  expect(await (await start())(['b', 'a'], 'catalog')).toEqual([
    [0, 1],
    [1, 0],
  ]);
  expect(server.received.map(({ body }) => JSON.parse(body).input)).toEqual([['a'], ['private'], ['b'], ['a']]);
});
