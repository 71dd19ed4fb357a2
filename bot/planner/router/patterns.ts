import { LRUCache } from 'lru-cache';
import { withinTime } from '../../catalog/arguments/time-limit.ts';

/** A sound pattern takes microseconds. */
export const PATTERN_LIMIT_MS = 50;
/** Patterns are tried on no more of a request than this. */
export const MAX_PATTERN_CHARACTERS = 4_000;
const BATCH = 50;
const REST_MS = 60_000;

const compiled = new LRUCache<string, RegExp>({ max: 20_000, memoMethod: (source) => new RegExp(source, 'id') });
/** A pattern that ran out of time rests, so that a burst of such requests costs no more than one. */
const resting = new LRUCache<string, true>({ max: 1_000, ttl: REST_MS });

/** Run it only inside `withinTime`. */
export function expressionOf(pattern: string): RegExp {
  return compiled.memo(pattern);
}

/** Those of the authors' patterns that match a text. One that runs out of time does not. */
export function matchingPatterns(patterns: string[], text: string): Set<string> {
  const awake = patterns.filter((pattern) => !resting.has(pattern));
  const batches = Array.from({ length: Math.ceil(awake.length / BATCH) }, (_, at) =>
    awake.slice(at * BATCH, (at + 1) * BATCH),
  );
  return new Set(batches.flatMap((batch) => matchBatch(batch, text)));
}

/** Setting a time limit costs more than a match, so patterns share one until it runs out. */
function matchBatch(patterns: string[], text: string): string[] {
  const matched: string[] = [];
  let next = 0;
  const goOn = (): string[] => {
    for (; next < patterns.length; next++) {
      const pattern = patterns[next] as string;
      if (expressionOf(pattern).test(text)) matched.push(pattern);
    }
    return matched;
  };
  while (!withinTime(PATTERN_LIMIT_MS, goOn)) resting.set(patterns[next++] ?? '', true);
  return matched;
}
