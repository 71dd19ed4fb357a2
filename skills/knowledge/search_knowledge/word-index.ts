import { documentTerms } from './terms.ts';

/** Which passages hold each term. Passages are numbered in the order in which they were added. */
export class WordIndex {
  /** How many terms each passage has. */
  readonly lengths: number[] = [];
  /** A passage stands in a term's list once for each time that it holds the term. */
  readonly #postings = new Map<string, number[]>();

  add(text: string): void {
    const terms = documentTerms(text);
    const passage = this.lengths.push(terms.length) - 1;
    for (const term of terms) {
      const list = this.#postings.get(term);
      if (list) list.push(passage);
      else this.#postings.set(term, [passage]);
    }
  }

  /** How often each passage that holds the term does. */
  counts(term: string): Map<number, number> {
    const counts = new Map<number, number>();
    for (const passage of this.#postings.get(term) ?? []) counts.set(passage, (counts.get(passage) ?? 0) + 1);
    return counts;
  }
}
