/** Wrong usage or configuration. The message names the cause and the fix, and is shown without a stack trace. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What to tell the person who made a mistake. Any other error is thrown again. */
export function wordsFor(error: unknown): string {
  if (error instanceof UsageError) return error.message;
  throw error;
}
