import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../is-record.ts';

/** A line for each value that went, and for each that came. They are JSON, so nothing in them can hide or move the cursor. */
export function difference(older: unknown, newer: unknown, path = ''): string[] {
  if (isDeepStrictEqual(older, newer)) return [];
  if (isRecord(older) && isRecord(newer)) {
    const keys = Object.keys({ ...older, ...newer });
    return keys.flatMap((key) => difference(older[key], newer[key], path ? `${path}.${key}` : key));
  }
  const line = (sign: string, value: unknown): string[] =>
    value === undefined ? [] : [visible(`${sign} ${path}: ${JSON.stringify(value)}`)];
  return [...line('-', older), ...line('+', newer)];
}

/** Spells out the characters that a reviewer would not see, and a model would. */
export function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (it) => `\\u{${it.codePointAt(0)?.toString(16)}}`);
}
