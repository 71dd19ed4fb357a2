import type { Words } from './language/line.ts';

/** An error that is shown to people, and so can be worded in their language. */
export class WordedError extends Error {
  readonly words: Words;

  constructor(words: Words = '', options?: ErrorOptions) {
    super(String(words), options);
    this.words = words;
  }
}

/** Wrong usage or configuration. The message names the cause and the fix, and is shown without a stack trace. */
export class UsageError extends WordedError {
  override readonly name: string = 'UsageError';
}

/** A service has asked to be called again later, and did nothing. That is a wait, and counts as no failure. */
export class BusyError extends WordedError {
  override readonly name = 'BusyError';
  readonly retryAfterMs: number;

  constructor(words: Words, retryAfterMs: number) {
    super(words);
    this.retryAfterMs = retryAfterMs;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What to tell the person who made a mistake. Any other error is thrown again. */
export function wordsFor(error: unknown): Words {
  if (error instanceof UsageError) return error.words;
  throw error;
}

export function wordsOf(error: unknown): Words {
  return error instanceof WordedError ? error.words : messageOf(error);
}
