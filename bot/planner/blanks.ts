/**
 * A call of a plan may refer to a result that does not exist yet. Where it does is kept beside the input and not in
 * it, so that no text from outside can pass for a reference.
 */
import { randomBytes } from 'node:crypto';
import type { Input, JsonSchema } from '../catalog/registry/json-schema.ts';
import { asText } from '../catalog/templates/expressions.ts';
import type { Blank, Reference } from '../catalog/templates/step-spec.ts';
import { isRecord } from '../is-record.ts';
import { describeReference } from './references.ts';

/** Marks that stand for such references while a call's arguments are repaired, which may move them. */
export class Marks {
  readonly references: Reference[] = [];
  readonly #nonce = `m${randomBytes(8).toString('hex')}`;

  for(reference: Reference): string {
    return `${this.#nonce}x${this.references.push(reference) - 1}x`;
  }

  areIn(value: unknown): boolean {
    return this.references.length > 0 && JSON.stringify(value ?? null).includes(this.#nonce);
  }

  /** The input with its references spelled out, as people are shown it, and where they are. */
  settle(schema: JsonSchema, marked: Input): { input: Input; blanks: Blank[] } {
    const blanks: Blank[] = [];
    const visit = (value: unknown, own: JsonSchema | undefined, at: Blank['at']): unknown => {
      if (!this.areIn(value)) return value;
      const isList = Array.isArray(value) && value.length === 1 && this.#isMark(value[0]);
      if (typeof value === 'string' || isList) {
        const parts = this.#partsOf(String(value));
        const isText = own?.type === 'string' || !this.#isMark(String(value));
        blanks.push({ at, parts, as: isList ? 'list' : isText ? 'text' : 'value' });
        return parts.map((part) => (typeof part === 'string' ? part : describeReference(part))).join('');
      }
      if (Array.isArray(value)) return value.map((item, index) => visit(item, own?.items, [...at, index]));
      const entries = Object.entries(value as Input);
      return Object.fromEntries(entries.map(([key, item]) => [key, visit(item, own?.properties?.[key], [...at, key])]));
    };
    return { input: visit(marked, schema, []) as Input, blanks };
  }

  #isMark(value: unknown): boolean {
    return typeof value === 'string' && new RegExp(`^${this.#nonce}x\\d+x$`).test(value);
  }

  #partsOf(text: string): Blank['parts'] {
    const pieces = text.split(new RegExp(`${this.#nonce}x(\\d+)x`));
    return pieces.flatMap((piece, at) => (at % 2 === 1 ? this.references[Number(piece)] : piece) || []);
  }
}

export function fillBlanks(input: Input, blanks: Blank[], read: (reference: Reference) => unknown): Input {
  return blanks.reduce((filled, { at, parts, as }) => {
    const values = parts.map((part) => (typeof part === 'string' ? part : read(part)));
    const value = { text: () => values.map(asText).join(''), list: () => values.flat(), value: () => values[0] }[as]();
    return withValueAt(filled, at, value) as Input;
  }, input);
}

/** The steps whose results a parameter waits for. */
export function awaitedBy(blanks: Blank[], parameter: string): string[] {
  const own = blanks.filter(({ at }) => at[0] === parameter);
  return own.flatMap(({ parts }) => parts.flatMap((part) => (typeof part === 'string' ? [] : part.step)));
}

function withValueAt(holder: unknown, [key, ...rest]: Blank['at'], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(holder)) return holder.with(Number(key), withValueAt(holder[Number(key)], rest, value));
  return isRecord(holder) && key in holder ? { ...holder, [key]: withValueAt(holder[key], rest, value) } : holder;
}
