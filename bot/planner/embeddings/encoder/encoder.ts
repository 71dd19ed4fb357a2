/**
 * This folder runs the local model from its publisher's weights, and only `openEncoder` is used outside it. A published
 * ONNX file can replace the rest once its recall has been measured: see "Why this embedding model" in docs/routing.md.
 */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { normalized } from '../embedder.ts';
import { MAX_TOKENS, type ModernBertConfig, modernBert } from './modern-bert.ts';
import { openWeights } from './safetensors.ts';

export interface Encoder {
  encode(text: string): Promise<Float32Array>;
  close(): Promise<void>;
}

/** No text needs more characters than this to fill the model's tokens. */
const MAX_CHARACTERS = MAX_TOKENS * 16;

/** Loads the model in `folder` into this process, where it runs as WebAssembly. Its memory is never given back. */
export async function openEncoder(folder: string, threads: number): Promise<Encoder> {
  const readJson = async <T>(name: string): Promise<T> => JSON.parse(await readFile(join(folder, name), 'utf8'));
  const config = await readJson<ModernBertConfig>('config.json');
  const tokenizer = new Tokenizer(await readJson('tokenizer.json'), await readJson('tokenizer_config.json'));
  const weights = await openWeights(join(folder, 'model.safetensors'));
  env.wasm.numThreads = threads;
  const session = await InferenceSession.create(await modernBert(weights, config));

  return {
    async encode(text) {
      const { ids } = tokenizer.encode(text.slice(0, MAX_CHARACTERS));
      // The last token closes the text, so it outlives the cut.
      const kept = ids.length > MAX_TOKENS ? [...ids.slice(0, MAX_TOKENS - 1), ...ids.slice(-1)] : ids;
      const rows = await weights.rows('embeddings.tok_embeddings.weight', kept);
      const outputs = await session.run({ tokens: new Tensor(rows, [kept.length, config.hidden_size]) });
      return normalized(Object.values(outputs)[0]?.data as Float32Array);
    },
    async close() {
      await session.release();
      await weights.close();
    },
  };
}
