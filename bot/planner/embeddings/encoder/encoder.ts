/**
 * This folder runs the local model from its publisher's weights, and only `openEncoder` is used outside it. A published
 * ONNX file can replace the graph once its recall has been measured: see "Why this embedding model" in docs/routing.md.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { env, InferenceSession, Tensor } from 'onnxruntime-web';
import { normalized } from '../embedder.ts';
import { MAX_TOKENS, type ModernBertConfig, modernBert } from './modern-bert.ts';
import { openWeights } from './safetensors.ts';
import { openTokenizer } from './tokenizer.ts';

/** Takes one text at a time. */
export type Encoder = (text: string) => Promise<Float32Array>;

/** No text needs more characters than this to fill the model's tokens. */
const MAX_CHARACTERS = MAX_TOKENS * 16;

/** Loads the model in `folder` as WebAssembly, for as long as this thread lives. Loading and encoding both block it. */
export async function openEncoder(folder: string, threads: number): Promise<Encoder> {
  const config: ModernBertConfig = JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8'));
  const tokenize = openTokenizer(join(folder, 'tokenizer.json'));
  const weights = openWeights(join(folder, 'model.safetensors'));
  env.wasm.numThreads = threads;
  const { model, matrices } = modernBert(weights, config);
  const session = await InferenceSession.create(model, { externalData: [matrices] });
  // The runtime has its own copy now, and an idle thread may never collect ours.
  matrices.data.buffer.resize(0);

  return async (text) => {
    const ids = [config.cls_token_id, ...tokenize(text.slice(0, MAX_CHARACTERS), MAX_TOKENS - 2), config.sep_token_id];
    const rows = weights.rows('embeddings.tok_embeddings.weight', ids);
    const outputs = await session.run({ tokens: new Tensor(rows, [ids.length, config.hidden_size]) });
    return normalized(Object.values(outputs)[0]?.data as Float32Array);
  };
}
