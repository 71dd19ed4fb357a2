/** Where each value of a finished run came from, which decides what it becomes in a template. */
import { isDeepStrictEqual } from 'node:util';
import { asText } from '../../catalog/templates/expressions.ts';
import type { Reference } from '../../catalog/templates/step-spec.ts';
import type { Run, Step } from '../../engine/record/run.ts';
import { isRecord } from '../../is-record.ts';
import { keysOf, partOf } from '../../planner/references.ts';
import { isFileRef } from '../../store/files/run-files.ts';

/** Parameters that hold words for people. What a model wrote there was about that run's data. */
const PROSE =
  /(^|_)(text|message|summary|title|subtitle|heading|body|description|comment|notes?|caption|content|subject|markdown|items)$/;
/** And those that say what to do, in however many words. */
const ORDERS = /(^|_)(sql|query|instruction|question|expression|pattern|filter|where|command)$/;
const WORDS_OF_PROSE = 8;

export interface Referred {
  /** As an expression reads it. */
  path: string;
  value: unknown;
}

export function referredBy(run: Run, references: Reference[] = []): Referred[] {
  return references.flatMap(({ step, path }) => {
    const keys = keysOf(path).map((key) => keyText(/^\d+$/.test(key) ? Number(key) : key));
    const { phase, output } = run.steps.get(step) ?? {};
    return phase === 'completed'
      ? [{ path: `steps.${step}.output${keys.join('')}`, value: partOf(output, { step, path }, true) }]
      : [];
  });
}

/** A text with its references put back, if it had any. Its other words become an author's, so they may hold no markup. */
export function withReferences(text: string, referred: Referred[]): string | undefined {
  let parts: (string | Referred)[] = [text];
  for (const reference of referred.toSorted((a, b) => asText(b.value).length - asText(a.value).length)) {
    const shown = asText(reference.value);
    parts = parts.flatMap((part) => {
      const at = typeof part === 'string' ? indexOfWord(part, shown) : -1;
      return typeof part === 'string' && at >= 0
        ? [part.slice(0, at), reference, part.slice(at + shown.length)]
        : [part];
    });
  }
  if (parts.length === 1 || parts.some((part) => typeof part === 'string' && /<[!@#a-z]|\{[{%]|\{$/.test(part)))
    return undefined;
  return parts.map((part) => (typeof part === 'string' ? part : `{{ ${part.path} }}`)).join('');
}

/** The expression for the part of an earlier step's output that is this value. A later step's comes first. */
export function referenceTo(value: unknown, earlier: Step[]): string | undefined {
  for (const { spec, input, output } of earlier.toReversed()) {
    // What a step only passes on is still what it was given.
    const path = pathTo(value, input) ? undefined : pathTo(value, output);
    if (path) return `steps.${spec.name}.output${path.map(keyText).join('')}`;
  }
  return undefined;
}

/** The shortest. */
function pathTo(value: unknown, within: unknown): (string | number)[] | undefined {
  const queue: [unknown, (string | number)[]][] = [[within, []]];
  // The list grows while it is walked.
  for (const [part, path] of queue) {
    if (isFileRef(value) ? isFileRef(part) && part.id === value.id : isDeepStrictEqual(part, value)) return path;
    if (typeof part !== 'object' || part === null || isFileRef(part)) continue;
    for (const [key, item] of Array.isArray(part) ? part.entries() : Object.entries(part))
      queue.push([item, [...path, key]]);
  }
  return undefined;
}

function keyText(key: string | number): string {
  return typeof key === 'string' && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** A column's name is in a result too, but it is the same next time, wherever the column then stands. */
export function namesColumn(value: unknown, earlier: Step[]): boolean {
  const within = (part: unknown, key = ''): boolean => {
    if (Array.isArray(part)) return part.some((item) => within(item, key));
    if (!isRecord(part)) return part === value && /^columns?$/.test(key);
    const keyOf = (name: string): string => (name === 'name' ? key : name);
    return Object.entries(part).some(([name, item]) => (key !== '' && name === value) || within(item, keyOf(name)));
  };
  return earlier.some(({ output }) => within(output));
}

/** Small numbers and the like turn up in any result by chance. */
export function isDistinctive(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > 100 || !Number.isInteger(value);
  if (typeof value === 'string') return value.length > 1;
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

export function wasTyped(value: unknown, request: string): boolean {
  const isPlain = typeof value === 'string' || typeof value === 'number';
  return isPlain && indexOfWord(request.toLowerCase(), String(value).trim().toLowerCase()) >= 0;
}

function indexOfWord(text: string, word: string): number {
  const isInWord = (at: number): boolean => /[a-z\d]/i.test(text[at] ?? '');
  let at = word ? text.indexOf(word) : -1;
  while (at >= 0 && (isInWord(at - 1) || isInWord(at + word.length))) at = text.indexOf(word, at + 1);
  return at;
}

export function isProse(key: string, value: unknown): boolean {
  if (typeof value !== 'string' || ORDERS.test(key)) return false;
  return PROSE.test(key) || value.split(/\s+|(?=\p{Script=Han})/u).length >= WORDS_OF_PROSE;
}
