/**
 * A stored event holds each line as English text, which is all that an auditor or an older release reads. Beside that,
 * under `lines` and by the path of its field, are the kind and the values from which it is worded in other languages.
 */
import { type Kind, Line, type Value } from '../../language/line.ts';

type Stored = string | number | Stored[] | { kind: Kind; values: Record<string, Stored> };
type Body = Record<string, unknown>;

/** As deep as `round.reading.doubts.0`, and not as deep as a skill's rows. */
const MAX_DEPTH = 4;

export function withLinesStored(body: Body): Body {
  const lines = linesUnder(body, []);
  return lines.length > 0 ? { ...body, lines: Object.fromEntries(lines) } : body;
}

export function withLinesRestored({ lines, ...body }: Body): Body {
  for (const [path, stored] of Object.entries((lines ?? {}) as Record<string, Stored>)) {
    const keys = path.split('.');
    const field = keys.pop() ?? '';
    const holder = keys.reduce((outer, key) => outer[key] as Body, body);
    const { kind, values } = restore(stored) as Line;
    holder[field] = new Line(kind, values, String(holder[field]));
  }
  return body;
}

function linesUnder(value: unknown, path: string[]): [string, Stored][] {
  if (value instanceof Line) return [[path.join('.'), store(value)]];
  if (typeof value !== 'object' || value === null || path.length === MAX_DEPTH) return [];
  return Object.entries(value).flatMap(([key, item]) => linesUnder(item, [...path, key]));
}

function store(value: Value): Stored {
  if (value instanceof Line) return { kind: value.kind, values: mapValues(value.values, store) };
  return typeof value === 'object' ? value.map(store) : value;
}

function restore(stored: Stored): Value {
  if (typeof stored !== 'object') return stored;
  return Array.isArray(stored)
    ? (stored.map(restore) as Value)
    : new Line(stored.kind, mapValues(stored.values, restore));
}

function mapValues<From, To>(values: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(value)]));
}
