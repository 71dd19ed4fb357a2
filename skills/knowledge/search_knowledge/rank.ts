import type { Passage } from '../_shared/documents.ts';
import { closenessOf, type Meaning } from './meaning.ts';
import type { Shelf, Shelved } from './shelf.ts';
import { isChinese } from './terms.ts';
import { wordEvidence } from './words.ts';

// docs/knowledge.md says what these were tuned on. tests/bench/knowledge.bench.ts measures a change to them.
/** Closeness up to here counts for nothing. The same meaning in another script is less close. */
const CHANCE_MARGIN = { sameScript: 0.08, otherScript: 0.025 };
/** What each doubt of the words takes from closeness. */
const DOUBT = 0.05;
const MAX_DOUBTS = 4;
/** A few shared words prove little, and less where meaning could have spoken for the passage. */
const WORDS_POWER = { alone: 4 / 3, withMeaning: 2 };

export type Hit = Passage & { source: string; channel?: string; score: number };

/** The passages that reach the threshold, best first. Words and meaning each close a share of the gap to 1. */
export function rank(
  shelves: { shelf: Shelf; channel?: string }[],
  { query, threshold }: { query: string; threshold: number },
  meaning: Meaning | undefined,
): Hit[] {
  const evidence = wordEvidence(
    query,
    shelves.map(({ shelf }) => shelf.words),
  );
  const margin = marginFor(
    query,
    shelves.flatMap(({ shelf }) => [...shelf.documents.values()]),
  );
  const hits: Hit[] = [];
  for (const [at, { shelf, channel }] of shelves.entries()) {
    const { scores, doubts } = evidence[at] as (typeof evidence)[number];
    for (const document of shelf.documents.values()) {
      const closeness = meaning ? closenessOf(meaning, document) : [];
      document.passages.forEach(({ location, text }, index) => {
        const number = document.first + index;
        const score = scoreOf(
          scores[number] as number,
          doubts[number] as number,
          closeness[index] ?? Number.NaN,
          margin,
        );
        if (score > 0 && score >= threshold) hits.push({ source: document.title, location, text, score, channel });
      });
    }
  }
  return hits.sort((a, b) => b.score - a.score);
}

/** One margin for all passages, or those in the rarer script would outrank better ones. */
function marginFor(query: string, documents: Shelved[]): number {
  const chinese = documents.reduce((balance, it) => balance + 2 * it.chinese - it.passages.length, 0) > 0;
  return CHANCE_MARGIN[chinese === isChinese(query) ? 'sameScript' : 'otherScript'];
}

function scoreOf(words: number, doubts: number, closeness: number, margin: number): number {
  const meaning = Math.max(0, closeness - margin - DOUBT * Math.min(doubts, MAX_DOUBTS)) / (1 - margin);
  const score = Number.isNaN(meaning)
    ? words ** WORDS_POWER.alone
    : 1 - (1 - meaning) * (1 - words ** WORDS_POWER.withMeaning);
  return Math.min(1, Math.round(score * 1000) / 1000);
}
