import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { normalized } from '../../bot/planner/embeddings/embedder.ts';

const SIZE = 384;
const SYNONYMS = { leave: /vacation|holiday|年假/g, refund: /money back|退款|refunds/g };

/** Texts are close when they share long words or synonyms, and all are somewhat close, as under a real model. */
function vectorOf(text: string, model: string) {
  const plain = Object.entries(SYNONYMS).reduce(
    (it, [word, others]) => it.replace(others, ` ${word} `),
    text.toLowerCase(),
  );
  const vector = new Array(SIZE).fill(0);
  for (const word of plain.match(/[a-z]{4,}/g) ?? [])
    vector[1 + (crc32(model + word) % (SIZE - 1))] += word in SYNONYMS ? 4 : 1;
  vector[0] = Math.hypot(...vector) || 1;
  return vector;
}

/** The same vectors with no server. */
export const standInEmbedder = {
  model: 'stand-in',
  embed: async (texts: string[]) => texts.map((text) => normalized(Float32Array.from(vectorOf(text, '')))),
};

/** A stand-in for an embeddings endpoint. It shows that vectors arrive and are used, and nothing of a model's accuracy. */
export async function startEmbeddings() {
  const state = { texts: [] as string[], isDown: false };
  const server = createServer(async (request, response) => {
    const { input, model } = (await json(request)) as { input: string[]; model: string };
    if (state.isDown) return response.writeHead(400).end();
    state.texts.push(...input);
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text, model) }));
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ data }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return Object.assign(state, {
    env: { SKILLHAND_EMBEDDINGS: 'endpoint', SKILLHAND_EMBEDDINGS_URL: url },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  });
}
