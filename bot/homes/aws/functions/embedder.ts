import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { vectorToBytes } from '../../../planner/embeddings/embedder.ts';
import { type Encoder, openEncoder } from '../../../planner/embeddings/encoder/encoder.ts';
import { DEFAULT_MODEL, downloadModel } from '../../../planner/embeddings/model-hub.ts';
import type { EmbedReply, EmbedRequest } from '../own-functions.ts';

const folder = fileURLToPath(new URL('model', import.meta.url));
let encoder: Encoder | undefined;

/** The image's build runs this. Each file is checked against its pinned hash. */
export function fetchModel(hub: string): Promise<void> {
  return downloadModel(DEFAULT_MODEL, folder, hub);
}

export async function handler({ texts }: EmbedRequest): Promise<EmbedReply> {
  encoder ??= await openEncoder(folder, availableParallelism());
  const vectors: EmbedReply = [];
  for (const text of texts) vectors.push(vectorToBytes(await encoder.encode(text)).toString('base64'));
  return vectors;
}
