import { distance } from 'fastest-levenshtein';
import { enclosureReader } from '../catalog/arguments/parse-words.ts';
import type { Tool } from './planner.ts';
import { isSensitive } from './sensitive.ts';

/**
 * A name may follow a bracket, a comma or markup. One in a URL's query is part of that address. After a colon or
 * "is", only a value in quotes, with a digit or after Bearer counts, so that "the password is wrong" can be read.
 */
const NAME =
  /(?<![\p{L}\p{N}_.?&/-])(?:--)?([\p{L}_][\p{L}\p{N}_.-]*?)(?:=|(?:[:：] ?| is |是)(?=["'“‘]|[Bb]earer |[!-.0-~]{0,99}\d))/gu;
/** People leave a space after the sign, and type a header's scheme without quotes. */
const LEAD_IN = /[ \t]*(?:(?:bearer|basic|token)[ \t]+)?/iy;
/** After a quote that never closes, the secret may be all the rest of the line. */
const BARE_VALUE = /["'“‘].*|\S*/y;

/** Keeps from the model and the journal a secret that someone typed as `name=value`, `name: value` or "name is value". */
export function hideTypedSecrets(text: string, tools: Tool[]): string {
  const enclosureEnd = enclosureReader(text);
  const namesSecret = secretNames(tools);
  let shown = '';
  let copied = 0;
  let read = 0;
  for (const { 0: whole, 1: name = '', index } of text.matchAll(NAME)) {
    if (index < read) continue;
    const from = index + whole.length;
    if (namesSecret(name)) {
      const start = endOf(LEAD_IN, text, from);
      shown += `${text.slice(copied, from)}(hidden)`;
      copied = enclosureEnd(start) ?? endOf(BARE_VALUE, text, start);
    }
    // Another parameter's quoted value, such as a query, stays as it was typed.
    read = Math.max(copied, (whole.endsWith('=') && enclosureEnd(from)) || from);
  }
  return shown + text.slice(copied);
}

function secretNames(tools: Tool[]): (typed: string) => boolean {
  const letters = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  const secrets = tools.flatMap((tool) =>
    (tool.sensitive ?? []).flatMap((name) =>
      [name, ...(tool.aliases?.[name] ?? [])].map((it) => ({ tool, name: letters(it) })),
    ),
  );
  // A text may hold thousands of names, so the full test is kept for those that come close.
  const isSecret = (typed: string): boolean =>
    secrets.some(({ tool, name }) => distance(name, letters(typed)) <= 2 && isSensitive(tool, typed));
  // Chinese needs no space before a name.
  return (typed) => isSecret(typed) || isSecret(typed.replace(/^.*\p{Script=Han}/u, ''));
}

function endOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return from + (pattern.exec(text)?.[0].length ?? 0);
}
