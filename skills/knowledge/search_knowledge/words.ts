import { isTopical, queryTerms } from './terms.ts';
import type { WordIndex } from './word-index.ts';

/** BM25's constants. */
const SATURATION = 1.2;
const LENGTH_WEIGHT = 0.5;
/** BM25 has no fixed scale, so it decides only this part of a score. The rest is the share of the query that matched. */
const RANK_WEIGHT = 0.25;
const ASKING_WEIGHT = 0.2;

/** What a query's words say of the passages of one index, by their numbers. */
export interface WordEvidence {
  /** From 0 to 1: the share of the query that the passage holds, with rare words counting most. */
  scores: Float32Array;
  /** One for each topical word that it lacks although others have it, and one if it only echoes how the query asks. */
  doubts: Float32Array;
}

interface Term {
  /** For each index, how often each passage holds it. */
  counts: Map<number, number>[];
  weight: number;
  topical: boolean;
}

export function wordEvidence(query: string, indexes: WordIndex[]): WordEvidence[] {
  const count = sum(indexes.map(({ lengths }) => lengths.length));
  const meanLength = sum(indexes.map(({ lengths }) => sum(lengths))) / count;
  const words = queryTerms(query);
  const terms = words.map((word): Term => {
    const counts = indexes.map((index) => index.counts(word));
    // The 10 keeps one word that no document has from outweighing all that a small store does hold.
    const rarity = Math.log(1 + (count + 10) / Math.max(sum(counts.map(({ size }) => size)), 1));
    const topical = isTopical(word) || !words.some(isTopical);
    return { counts, topical, weight: rarity * (topical ? 1 : ASKING_WEIGHT) };
  });
  const whole = sum(terms.map(({ weight }) => weight));
  const known = terms.filter(({ counts, topical }) => topical && counts.some(({ size }) => size > 0)).length;

  const tallies = indexes.map(({ lengths }, at) => tally(terms, at, lengths, meanLength));
  const best = Math.max(...tallies.map((it) => it.best));
  return tallies.map(({ weights, ranks, topics }) => ({
    scores: weights.map((weight, passage) =>
      topics[passage] ? (weight / whole) * (1 - RANK_WEIGHT + (RANK_WEIGHT * (ranks[passage] as number)) / best) : 0,
    ),
    doubts: topics.map((held, passage) => known - held + Number(held === 0 && weights[passage] !== 0)),
  }));
}

function tally(
  terms: Term[],
  at: number,
  lengths: number[],
  meanLength: number,
): Record<'weights' | 'ranks' | 'topics', Float32Array> & { best: number } {
  const zeros = (): Float32Array => new Float32Array(lengths.length);
  const [weights, ranks, topics] = [zeros(), zeros(), zeros()];
  let best = 0;
  for (const { counts, weight, topical } of terms) {
    for (const [passage, times] of counts[at] ?? []) {
      const norm = SATURATION * (1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * (lengths[passage] as number)) / meanLength);
      weights[passage] = (weights[passage] as number) + weight;
      ranks[passage] = (ranks[passage] as number) + (weight * times) / (times + norm);
      topics[passage] = (topics[passage] as number) + Number(topical);
      best = Math.max(best, ranks[passage] as number);
    }
  }
  return { weights, ranks, topics, best };
}

function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
