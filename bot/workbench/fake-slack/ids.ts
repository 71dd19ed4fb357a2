import { randomBytes } from 'node:crypto';

/** Random rather than counted, so that a bot which outlives one workspace never meets the same id in the next. */
export function newId(prefix: string): string {
  return prefix + randomBytes(5).toString('hex').toUpperCase();
}

export function newSecret(prefix = ''): string {
  return prefix + randomBytes(16).toString('hex');
}
