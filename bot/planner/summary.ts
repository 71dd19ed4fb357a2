import { isDeepStrictEqual } from 'node:util';
import { parseJson } from '../catalog/arguments/coerce.ts';
import { isRecord } from '../is-record.ts';
import { startOf } from '../shorten.ts';
import { isFileRef } from '../store/files/run-files.ts';
import type { Known } from './known-results.ts';
import { estimateTokens } from './model/model.ts';

/** A level of detail is the most characters that one text keeps. Lists, keys and depth follow from it. */
const LEAST_DETAIL = 20;
const CHARACTERS_PER_ITEM = 20;
const MIN_KEYS = 12;
const MAX_DEPTH = 20;

/** As much of a value as fits. It keeps its shape, so that the model can refer to any part, and marks each gap. */
export function summarize(value: unknown, maxTokens: number, known: Known): unknown {
  const fits = (summary: unknown): boolean => estimateTokens(JSON.stringify(summary ?? null)) <= maxTokens;
  const at = (detail: number): unknown => shrink(value, detail, Math.min(detail / 10, MAX_DEPTH), known);
  let [least, most] = [LEAST_DETAIL, maxTokens * CHARACTERS_PER_ITEM * 2];
  const whole = at(most);
  if (fits(whole)) return whole;
  if (!fits(at(least))) return '… left out';
  while (most > least * 1.1) {
    const middle = Math.sqrt(least * most);
    if (fits(at(middle))) least = middle;
    else most = middle;
  }
  return at(least);
}

export function clip(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  const kept = startOf(text, maxCharacters);
  return `${kept}… ${text.length - kept.length} more characters, from offset ${kept.length}`;
}

/** The whole value, with names in place of files. */
export function withFileNames(value: unknown, known: Known): string {
  return JSON.stringify(value ?? null, (_key, item: unknown) => (isFileRef(item) ? known.nameOf(item) : item));
}

/** An output's `text` is for people, and often only spells out the field beside it. */
export function withoutCopy(output: unknown): unknown {
  if (!isRecord(output) || typeof output.text !== 'string') return output;
  const { text, ...rest } = output;
  const parsed = /^\s*[[{]/.test(text) ? parseJson(text) : text;
  const isSpelledOut = (value: unknown): boolean =>
    Array.isArray(value) && value.length > 0 && value.every((it) => isRecord(it) && 'text' in it && 'ts' in it);
  const isCopy = [rest, ...Object.values(rest)].some((it) => isDeepStrictEqual(it, parsed) || isSpelledOut(it));
  return isCopy ? { ...rest, text: '(the same, as text)' } : output;
}

function shrink(value: unknown, detail: number, depth: number, known: Known): unknown {
  if (isFileRef(value)) return known.nameOf(value);
  if (typeof value === 'string') return clip(value, Math.floor(detail));
  const most = depth > 0 ? detail / CHARACTERS_PER_ITEM : 0;
  const inner = (item: unknown): unknown => shrink(item, detail, depth - 1, known);
  if (Array.isArray(value)) {
    const kept = value.slice(0, most).map(inner);
    return kept.length < value.length ? [...kept, `… ${value.length - kept.length} more items`] : kept;
  }
  if (!isRecord(value)) return value;
  const entries = Object.entries(value);
  const kept = entries.slice(0, most && MIN_KEYS + most).map(([key, item]) => [key, inner(item)]);
  if (kept.length < entries.length) kept.push(['…', `${entries.length - kept.length} more keys`]);
  return Object.fromEntries(kept);
}
