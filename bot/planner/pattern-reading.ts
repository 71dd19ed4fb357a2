import { withoutCodeMarks } from '../catalog/arguments/parse-words.ts';
import { withinTime } from '../catalog/arguments/time-limit.ts';
import type { Input } from '../catalog/registry/json-schema.ts';
import { expressionOf, PATTERN_LIMIT_MS } from './router/patterns.ts';
import { type Span, spanOf, strike, UNIT } from './unread.ts';

/** Where one more instruction may begin. */
const JOINT =
  /\b(?:and|then|but|also|except|excluding|without|unless|please|thanks)\b|[,;.?!]\s+\S|\n\s*\S|[，。；？！]\s*\S|然后|并|再|但|除了/i;
/** After one of these, the requester has set the text apart. */
const OPENER = /[:：\n"“'‘`《]$/;

export interface PatternReading {
  /** A group that is written empty, `(?<name>)`, gives true, and `(?<name__value>)` gives that value. */
  values: Input;
  /** What the groups captured. */
  captured: Span[];
  /** That, and the words that the pattern spells. */
  read: Span[];
  /** The parameters whose open group may have swallowed a further instruction. */
  loose: string[];
}

/** What a pattern makes of a text. Undefined if it does not match, or runs out of time. */
export function readByPattern(pattern: string, text: string): PatternReading | undefined {
  return withinTime(PATTERN_LIMIT_MS, () => ({ reading: read(expressionOf(pattern), text) }))?.reading;
}

/** A match may pass over words with `.*` or a lookahead. So a word counts as read only if garbling it changes the match. */
function read(expression: RegExp, text: string): PatternReading | undefined {
  const match = expression.exec(text);
  if (!match) return undefined;
  const matters = (span: Span): boolean => shapeOf(expression.exec(garble(text, span))) !== shapeOf(match);

  const groups = Object.entries(match.indices?.groups ?? {}).filter(([, span]) => span && span[0] < span[1]);
  const captured = groups.map(([, span]) => span as Span);
  const spelled = [...strike(text, captured).matchAll(UNIT)].map(spanOf).filter(matters);
  const isLoose = ([start, end]: Span): boolean => {
    const value = text.slice(start, end);
    const isSetApart =
      OPENER.test(text.slice(0, start).replace(/ $/, '')) || /^(["“][^"”]*["”]|`[\s\S]*`)$/.test(value);
    // A group that insists on its opening, such as `select` or `{`, holds a language of its own.
    return JOINT.test(value) && !isSetApart && !matters([start, start + 1]);
  };
  const isSwitch = (name: string): boolean => match.groups?.[name] === '' && expression.source.includes(`(?<${name}>)`);
  const switches = Object.keys(match.groups ?? {})
    .filter(isSwitch)
    .map((name) => name.split('__'))
    .map(([name, value = true]) => [name, value]);
  return {
    values: Object.fromEntries([
      ...groups.map(([name]) => [name, withoutCodeMarks(match.groups?.[name] ?? '')]),
      ...switches,
    ]),
    captured,
    read: [...captured, ...spelled],
    loose: groups.filter(([, span]) => isLoose(span as Span)).map(([name]) => name),
  };
}

function shapeOf(match: RegExpExecArray | null): string {
  return JSON.stringify(match && [match.indices?.[0], match.indices?.groups]);
}

/** Each character gives way to another of its kind. */
function garble(text: string, [start, end]: Span): string {
  const garbled = text.slice(start, end).replace(/[\s\S]/g, (character) => {
    if (/\d/.test(character)) return character === '7' ? '3' : '7';
    if (/\p{Script=Han}/u.test(character)) return '龘';
    return /q/i.test(character) ? 'z' : 'q';
  });
  return text.slice(0, start) + garbled + text.slice(end);
}
