import { type Embedder, vectorFromBytes, vectorKey, vectorToBytes } from '../embeddings/embedder.ts';
import type { Routable } from './router.ts';
import { wordsOf } from './terms.ts';

/** A catalog's vectors as plain JSON. An entry for another text or model is ignored, so a stale copy is harmless. */
export interface SkillVectors {
  version: 1;
  /** Little-endian float32 values in base64, by `vectorKey`. */
  vectors: Record<string, string>;
}

/**
 * Requests that have nothing to do with most skills. How close they come to a catalog shows what chance looks like
 * under the model in use, so no threshold depends on one model's range of similarities.
 */
export const UNRELATED_REQUESTS = [
  'why do cats purr',
  'Who painted the ceiling of that chapel?',
  'my knee hurts when I climb stairs',
  'Can you explain how glaciers carve valleys?',
  'I need some advice on pruning an apple tree.',
  'what did the Romans wear in winter',
  'Could you please help me fold a paper crane?',
  'is it rude to leave a wedding early',
  'I am looking for a good way to teach a parrot to talk.',
  'how deep can a whale dive',
  'Tell me more about the rules of fencing.',
  'the neighbours are being loud again',
  'Please give me the details of how wool is spun.',
  '为什么秋天树叶会变黄',
  '请帮我想想怎么哄孩子睡觉。',
  '我想了解一下古人是怎么造纸的。',
];

const MAX_EXAMPLES = 10;
const BATCH_SIZE = 32;

/** The texts whose mean vector stands for a skill. */
export function textsOf(skill: Routable): string[] {
  const topics = [...(skill.keywords ?? []), ...(skill.tags ?? [])].join(', ');
  return [summaryOf(skill), topics, ...(skill.examples ?? []).slice(0, MAX_EXAMPLES)].filter((text) => text.trim());
}

/** Much of a request is arguments, so the parameters' names belong here. Their descriptions add only time. */
function summaryOf({ id, description, input }: Routable): string {
  const spelledOut = (name: string): string => wordsOf(name).join(' ');
  const parameters = Object.keys(input?.properties ?? {}).map(spelledOut);
  const summary = `${spelledOut(id)}: ${description}`;
  return parameters.length > 0 ? `${summary} (${parameters.join(', ')})` : summary;
}

/** The vector of every text that routing over `catalog` needs, by text. Embeds only what `known` lacks. */
export async function catalogVectors(
  catalog: Routable[],
  embedder: Embedder,
  known?: SkillVectors,
): Promise<Map<string, Float32Array>> {
  const vectors = new Map<string, Float32Array>();
  const missing: string[] = [];
  for (const text of new Set([...UNRELATED_REQUESTS, ...catalog.flatMap(textsOf)])) {
    const stored = known?.version === 1 && known.vectors[vectorKey(embedder.model, text)];
    if (stored) vectors.set(text, vectorFromBytes(Buffer.from(stored, 'base64')));
    else missing.push(text);
  }
  for (let start = 0; start < missing.length; start += BATCH_SIZE) {
    const batch = missing.slice(start, start + BATCH_SIZE);
    const embedded = await embedder.embed(batch, 'catalog');
    for (const [index, text] of batch.entries()) vectors.set(text, embedded[index] as Float32Array);
  }
  return vectors;
}

/** Computes a catalog's vectors ahead of time, for `createRouter`'s `vectors` option. */
export async function embedCatalog(catalog: Routable[], embedder: Embedder): Promise<SkillVectors> {
  const entries = [...(await catalogVectors(catalog, embedder))].map(([text, vector]) => [
    vectorKey(embedder.model, text),
    vectorToBytes(vector).toString('base64'),
  ]);
  return { version: 1, vectors: Object.fromEntries(entries) };
}
