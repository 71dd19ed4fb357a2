import { isRecord } from '../catalog/registry/json-schema.ts';
import { startOf } from '../shorten.ts';
import { isFileRef } from '../store/files/run-files.ts';
import type { Known } from './known-results.ts';

interface Detail {
  items: number;
  keys: number;
  characters: number;
  depth: number;
}

/** From the most to the least. */
const DETAILS: Detail[] = [
  { items: 200, keys: 200, characters: 4000, depth: 12 },
  { items: 10, keys: 30, characters: 600, depth: 5 },
  { items: 3, keys: 20, characters: 200, depth: 4 },
  { items: 1, keys: 12, characters: 80, depth: 3 },
  { items: 0, keys: 12, characters: 40, depth: 1 },
];

/** As much of a value as fits. It keeps its shape, so that the model can refer to any part, and marks each gap. */
export function summarize(value: unknown, maxCharacters: number, known: Known): unknown {
  for (const detail of DETAILS) {
    const summary = shrink(value, detail, known);
    if (JSON.stringify(summary ?? null).length <= maxCharacters) return summary;
  }
  return '… left out';
}

export function clip(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  const kept = startOf(text, maxCharacters);
  return `${kept}… ${text.length - kept.length} more characters`;
}

/** The whole value, with names in place of files. */
export function withFileNames(value: unknown, known: Known): string {
  return JSON.stringify(value ?? null, (_key, item: unknown) => (isFileRef(item) ? known.nameOf(item) : item));
}

function shrink(value: unknown, detail: Detail, known: Known): unknown {
  if (isFileRef(value)) return known.nameOf(value);
  if (typeof value === 'string') return clip(value, detail.characters);
  const deeper = { ...detail, depth: detail.depth - 1 };
  if (Array.isArray(value)) {
    const kept = value.slice(0, detail.depth > 0 ? detail.items : 0).map((item) => shrink(item, deeper, known));
    return kept.length < value.length ? [...kept, `… ${value.length - kept.length} more items`] : kept;
  }
  if (!isRecord(value)) return value;
  const entries = Object.entries(value);
  const kept = entries.slice(0, detail.depth > 0 ? detail.keys : 0).map(([k, v]) => [k, shrink(v, deeper, known)]);
  if (kept.length < entries.length) kept.push(['…', `${entries.length - kept.length} more keys`]);
  return Object.fromEntries(kept);
}
