import { availableParallelism, tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { withDiskCache } from '../../../planner/embeddings/disk-cache.ts';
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

async function embed(texts: string[]): Promise<Float32Array[]> {
  encoder ??= await openEncoder(folder, availableParallelism());
  const vectors: Float32Array[] = [];
  for (const text of texts) vectors.push(await encoder(text));
  return vectors;
}

/** Where synth shipped no vectors, every new worker asks for the whole catalog's. */
const embedder = withDiskCache({ model: DEFAULT_MODEL.revision, embed }, tmpdir());

export async function handler({ texts, purpose = 'request' }: EmbedRequest): Promise<EmbedReply> {
  return (await embedder.embed(texts, purpose)).map((vector) => vectorToBytes(vector).toString('base64'));
}
