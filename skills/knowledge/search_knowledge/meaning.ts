import type { Shelved } from './shelf.ts';

/**
 * Texts that have nothing to do with most questions. How close a question comes to them shows what chance looks like
 * under the model in use, so no threshold depends on one model's range of similarities.
 */
const UNRELATED = [
  'Glaciers carve valleys as they slide, and leave ridges of gravel behind when they melt.',
  'The cat purred on the windowsill until the sun had gone behind the roofs.',
  'Fold the egg whites into the batter gently, and bake for twenty minutes.',
  'A fencer scores by touching the opponent with the tip of the blade.',
  'Wool is washed, carded and then twisted into yarn on a wheel.',
  'The second movement opens with a slow melody for the cello.',
  '秋天气温下降，叶绿素分解，树叶就变黄了。',
  '鲸鱼可以潜到很深的海里寻找食物。',
];

let unrelated: { model: string; vectors: Float32Array[] } | undefined;

export interface Meaning {
  vector: Float32Array;
  /** Its similarity to unrelated texts. */
  chance: number;
}

/** What must be embedded for `meaningOf`. */
export function textsFor(query: string, model: string): string[] {
  return unrelated?.model === model ? [query] : [query, ...UNRELATED];
}

/** Undefined if the texts were asked for by another process, which knew more than this one does. */
export function meaningOf([vector, ...others]: Float32Array[], model: string): Meaning | undefined {
  if (others.length > 0) unrelated = { model, vectors: others };
  if (!vector || unrelated?.model !== model) return undefined;
  const total = unrelated.vectors.reduce((sum, other) => sum + dot(vector, other, 0), 0);
  return { vector, chance: total / UNRELATED.length || 0 };
}

/** For each passage, that of its nearest piece: 0 at chance, and 1 for the same text. NaN if it has no vector. */
export function closenessOf({ vector, chance }: Meaning, { passages, parts }: Shelved): number[] {
  const closeness = passages.map(() => Number.NaN);
  for (const { pieces, vectors } of parts) {
    if (vectors?.values.length !== pieces.length * vector.length) continue;
    for (let row = 0; row < pieces.length; row++) {
      const { passage } = pieces[row] as (typeof pieces)[number];
      const similarity = dot(vector, vectors.values, row * vector.length) * (vectors.scales[row] as number);
      closeness[passage] = Math.max(closeness[passage] || 0, (similarity - chance) / (1 - chance || 1));
    }
  }
  return closeness;
}

function dot(vector: Float32Array, values: Float32Array | Int8Array, start: number): number {
  let sum = 0;
  for (let axis = 0; axis < vector.length; axis++) sum += (vector[axis] as number) * (values[start + axis] as number);
  return sum;
}
