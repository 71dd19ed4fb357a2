import { isRecord } from '../is-record.ts';

export const HIDDEN = '••••••';

/** Shorter text turns up by chance inside other words, so it is hidden only where it stands alone. */
const MIN_EMBEDDED_LENGTH = 6;

/** Returns a function that hides these values in JSON: as they are, and as JSON or a URL would spell them. */
export function redactor(values: unknown[]): <Value>(value: Value) => Value {
  const texts = values.map((value) => (typeof value === 'string' ? value : JSON.stringify(value))).filter(Boolean);
  const spellings = new Set(texts.flatMap((text) => [text, JSON.stringify(text).slice(1, -1), urlSpelling(text)]));
  // The longest goes first, or one secret that is part of another would leave the rest of it showing.
  const patterns = [...spellings].sort((a, b) => b.length - a.length).map(patternOf);

  const hide = (value: unknown): unknown => {
    if (typeof value === 'string') return patterns.reduce((rest, pattern) => rest.replace(pattern, HIDDEN), value);
    if (Array.isArray(value)) return value.map(hide);
    return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, hide(item)])) : value;
  };
  return <Value>(value: Value) => (patterns.length > 0 ? (hide(value) as Value) : value);
}

/** The round trip through bytes mends half a surrogate pair, on which the encoder would throw. */
function urlSpelling(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}

function patternOf(text: string): RegExp {
  const literal = text.replace(/[^\w\s]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
  return new RegExp(text.length < MIN_EMBEDDED_LENGTH ? `(?<!\\w)${literal}(?!\\w)` : literal, 'gu');
}
