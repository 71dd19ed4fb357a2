import { isFiller } from './terms.ts';

/** One part of a document, and how much a word in it counts. */
export interface Field {
  terms: string[];
  weight: number;
}

/** Scores every document, in the order in which they were indexed. */
export type Bm25 = (terms: string[]) => Float32Array;

const SATURATION = 2;
const LENGTH_PENALTY = 0.5;
const FILLER_WEIGHT = 0.3;

export function indexBm25(documents: Field[][]): Bm25 {
  const frequencies = documents.map(weightedFrequencies);
  const lengths = frequencies.map((counts) => [...counts.values()].reduce((sum, count) => sum + count, 0));
  const meanLength = lengths.reduce((sum, length) => sum + length, 0) / documents.length;

  const postings = new Map<string, { holders: number[]; impacts: number[] }>();
  frequencies.forEach((counts, document) => {
    const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * (lengths[document] ?? 0)) / meanLength);
    for (const [term, count] of counts) {
      const posting = postings.get(term) ?? { holders: [], impacts: [] };
      posting.holders.push(document);
      posting.impacts.push((count * (SATURATION + 1)) / (count + damping));
      postings.set(term, posting);
    }
  });
  const size = documents.length;

  return (terms) => {
    const scores = new Float32Array(size);
    for (const term of new Set(terms)) {
      const posting = postings.get(term);
      if (!posting) continue;
      const { holders, impacts } = posting;
      const rarity = Math.log(1 + (size - holders.length + 0.5) / (holders.length + 0.5));
      const weight = isFiller(term) ? rarity * FILLER_WEIGHT : rarity;
      for (let place = 0; place < holders.length; place++) {
        const document = holders[place] as number;
        scores[document] = (scores[document] as number) + weight * (impacts[place] as number);
      }
    }
    return scores;
  };
}

function weightedFrequencies(fields: Field[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { terms, weight } of fields) {
    for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + weight);
  }
  return counts;
}
