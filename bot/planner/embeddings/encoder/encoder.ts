/**
 * This folder runs the local model from its publisher's weights, and only `openEncoder` is used outside it. Why no
 * general runtime does that is under "Why this embedding model" in docs/routing.md.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { normalized } from '../embedder.ts';
import { MAX_TOKENS, type ModernBertConfig, modernBert } from './modern-bert.ts';
import { openWeights } from './safetensors.ts';
import { openTokenizer } from './tokenizer.ts';

export type Encoder = (text: string) => Float32Array;

/** No text needs more characters than this to fill the model's tokens. */
const MAX_CHARACTERS = MAX_TOKENS * 16;

/** Loads the model in `folder`, for as long as this thread lives. Loading and encoding both block it. */
export function openEncoder(folder: string): Encoder {
  const config: ModernBertConfig = JSON.parse(readFileSync(join(folder, 'config.json'), 'utf8'));
  const tokenize = openTokenizer(join(folder, 'tokenizer.json'));
  const model = modernBert(openWeights(join(folder, 'model.safetensors')), config);

  return (text) => {
    const ids = tokenize(text.slice(0, MAX_CHARACTERS), MAX_TOKENS - 2);
    return normalized(model([config.cls_token_id, ...ids, config.sep_token_id]));
  };
}
