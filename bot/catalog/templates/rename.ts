import { isRecord } from '../../is-record.ts';
import { liquid } from './liquid.ts';
import { hasExpressions } from './parse-text.ts';

/** What the names in an inner template's expressions become in the template that uses it. */
export interface Renaming {
  /** Goes before each step's name. */
  prefix: string;
  /** What is written in place of each parameter and variable. */
  values: Map<string, string>;
}

const KEY = /\s*(?:\.?[\w-]+|\[\s*(['"]).*?\1\s*\])/y;

/** A JSON value whose expressions read the same things by their new names. */
export function renamed<Value>(value: Value, renaming: Renaming): Value {
  if (Array.isArray(value)) return value.map((item) => renamed(item, renaming)) as Value;
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, renamed(item, renaming)])) as Value;
  return typeof value === 'string' && hasExpressions(value) ? (renamedText(value, renaming) as Value) : value;
}

function renamedText(text: string, { prefix, values }: Renaming): string {
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const endOfKey = (start: number): number => {
    KEY.lastIndex = start;
    return start + (KEY.exec(text)?.[0].length ?? 0);
  };
  const edits = Object.values(liquid.analyzeSync(liquid.parse(text)).globals)
    .flat()
    .flatMap(({ segments: [root, step], location: { row, col } }) => {
      const start = (lineStarts[row - 1] ?? 0) + col - 1;
      if (root === 'steps') return [{ start, end: endOfKey(endOfKey(start)), name: `steps['${prefix}${step}']` }];
      const name = values.get(String(root));
      return name === undefined ? [] : [{ start, end: endOfKey(start), name }];
    })
    .sort((a, b) => b.start - a.start);
  return edits.reduce((edited, { start, end, name }) => edited.slice(0, start) + name + edited.slice(end), text);
}
