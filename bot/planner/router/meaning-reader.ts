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
  /** Default: true. Otherwise a request is routed lexically until the model has loaded and the catalog is first indexed. */
  waitsWhenCold?: boolean;
  /** Told why, each time that a request is routed lexically although there is an embedder. */
  onFallback?: (error: unknown) => void;
}

interface MeaningReader {
  /** Scores each text against the catalog, or gives nothing if that cannot be done in time. Never rejects. */
  read(texts: string[]): Promise<SemanticScores[] | undefined>;
  warm(): void;
}

/** The embedders that have served a whole catalog. After that, a reload has only a few texts to embed. */
const seasoned = new WeakSet<Embedder>();

export function meaningReader(catalog: Routable[], options: MeaningOptions): MeaningReader {
  const { embedder, vectors, waitMs = 15_000, waitsWhenCold = true, onFallback } = options;
  if (!embedder || catalog.length === 0) return { read: async () => undefined, warm() {} };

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

  let isWarming = false;
  const warm = (): void => {
    if (isWarming) return;
    isWarming = true;
    read(['warm'])
      .then(() => seasoned.add(embedder), onFallback)
      .finally(() => {
        isWarming = false;
      });
  };

  /** Reads that outlasted their wait and have not ended. Another would only wait as long. */
  const overdue = new Set<Promise<unknown>>();
  const readUnlessBehind = async (texts: string[]): Promise<SemanticScores[]> => {
    if (overdue.size > 0) throw new Error('The embedder is still behind.');
    const reading = read(texts);
    return within(waitMs, reading).catch((error: unknown) => {
      overdue.add(reading);
      reading.catch(() => {}).then(() => overdue.delete(reading));
      throw error;
    });
  };

  const readInTime: MeaningReader['read'] = async (texts) => {
    try {
      if (!waitsWhenCold && embedder.isCold && (embedder.isCold() || !seasoned.has(embedder))) {
        warm();
        throw new Error('The embedding model is still loading.');
      }
      return await readUnlessBehind(texts);
    } catch (error) {
      onFallback?.(error);
      return undefined;
    }
  };
  return { read: readInTime, warm };
}
