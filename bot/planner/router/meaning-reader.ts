import { type Embedder, within } from '../embeddings/embedder.ts';
import type { Routable } from './router.ts';
import { indexMeanings, type SemanticIndex, type SemanticScores } from './semantic-index.ts';
import { catalogVectors, type SkillVectors } from './skill-vectors.ts';

export interface MeaningOptions {
  /** Without one, routing is lexical. */
  embedder?: Embedder;
  /** From `embedCatalog`. What it lacks is embedded at the first request. */
  vectors?: SkillVectors;
  /** How long a request waits for vectors before it is routed lexically. Default: 15 s. May be `Infinity`. */
  waitMs?: number;
  /** Told why, each time that a request is routed lexically although there is an embedder. */
  onFallback?: (error: unknown) => void;
}

/** Scores each text against the catalog, or gives nothing if that cannot be done in time. Never rejects. */
export type MeaningReader = (texts: string[]) => Promise<SemanticScores[] | undefined>;

export function meaningReader(catalog: Routable[], options: MeaningOptions): MeaningReader {
  const { embedder, vectors, waitMs = 15_000, onFallback } = options;
  if (!embedder || catalog.length === 0) return async () => undefined;

  // Indexing goes on after a request has stopped waiting for it, and starts again after a failure.
  let indexing: Promise<SemanticIndex> | undefined;
  const buildIndex = async (): Promise<SemanticIndex> => {
    try {
      return indexMeanings(catalog, await catalogVectors(catalog, embedder, vectors));
    } catch (error) {
      indexing = undefined;
      throw error;
    }
  };

  const read = async (texts: string[]): Promise<SemanticScores[]> => {
    indexing ??= buildIndex();
    const index = await indexing;
    return (await embedder.embed(texts, 'request')).map(index);
  };

  return async (texts) => {
    try {
      return await within(waitMs, read(texts));
    } catch (error) {
      onFallback?.(error);
      return undefined;
    }
  };
}
