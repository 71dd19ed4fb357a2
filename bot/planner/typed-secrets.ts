import { enclosureReader } from '../arguments/parse-words.ts';
import type { Tool } from './planner.ts';
import { isSensitive } from './sensitive.ts';

/** A name may follow a bracket, a comma or markup. One in a URL's query is part of that address. */
const NAME = /(?<![\p{L}\p{N}_.?&/-])(?:--)?([\p{L}_][\p{L}\p{N}_.-]*)=/gu;
/** People leave a space after the sign, and type a header's scheme without quotes. */
const LEAD_IN = /[ \t]*(?:(?:bearer|basic|token)[ \t]+)?/iy;
/** After a quote that never closes, the secret may be all the rest of the line. */
const BARE_VALUE = /["'“‘].*|\S*/y;

/** Keeps from the model and the journal a secret that someone typed as `name=value`. */
export function hideTypedSecrets(text: string, tools: Tool[]): string {
  const enclosureEnd = enclosureReader(text);
  let shown = '';
  let copied = 0;
  let read = 0;
  for (const { 0: whole, 1: name = '', index } of text.matchAll(NAME)) {
    if (index < read) continue;
    const from = index + whole.length;
    if (namesSecret(name, tools)) {
      const start = endOf(LEAD_IN, text, from);
      shown += `${text.slice(copied, from)}(hidden)`;
      copied = enclosureEnd(start) ?? endOf(BARE_VALUE, text, start);
    }
    // Another parameter's quoted value, such as a query, stays as it was typed.
    read = Math.max(copied, enclosureEnd(from) ?? from);
  }
  return shown + text.slice(copied);
}

/** Chinese needs no space before a name. */
function namesSecret(typed: string, tools: Tool[]): boolean {
  const names = [typed, typed.replace(/^.*\p{Script=Han}/u, '')];
  return tools.some((tool) => names.some((name) => isSensitive(tool, name)));
}

function endOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return from + (pattern.exec(text)?.[0].length ?? 0);
}
