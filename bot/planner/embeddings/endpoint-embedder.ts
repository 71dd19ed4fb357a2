import type OpenAI from 'openai';
import { type Embedder, normalized } from './embedder.ts';

/** Keeps a text within the 512 tokens of the smallest common models, even in Chinese. */
const MAX_CHARACTERS = 500;

/** Embeds through an OpenAI-compatible `/embeddings` endpoint. */
export function endpointEmbedder(client: OpenAI, model: string): Embedder {
  return {
    model: `${model} at ${new URL(client.baseURL).host}`,
    async embed(texts) {
      const input = texts.map((text) => [...text].slice(0, MAX_CHARACTERS).join(''));
      // The client asks for base64 by default, and misreads the reply of a server that ignores that.
      const { data } = await client.embeddings.create({ model, input, encoding_format: 'float' });
      const vectors = (data ?? [])
        .toSorted((a, b) => a.index - b.index)
        .map(({ embedding }) => normalized(Float32Array.from(embedding)));
      if (vectors.length !== texts.length || !vectors.every((vector) => vector.some(Boolean))) {
        throw new Error(`${model} did not return a vector for each text. Check that it is an embedding model.`);
      }
      return vectors;
    },
  };
}
