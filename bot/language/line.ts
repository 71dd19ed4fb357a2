import type { GetICUArgs } from '@schummar/icu-type-parser';
import { IntlMessageFormat } from 'intl-messageformat';
import { en } from './en.ts';
import { zh } from './zh.ts';

export const MESSAGES = { en, zh };

export type Language = keyof typeof MESSAGES;
export type Kind = keyof typeof en;
/** Our own words, or text that has one wording: a skill's, a model's, or a line from an older journal. */
export type Words = Line | string;
/** A list is joined by commas. See `list` for other ways. */
export type Value = Words | number | readonly Words[];

type Joint = { [Which in Kind]: Which extends `list.${infer How}` ? How : never }[Kind];
type ValuesOf<Which extends Kind> = GetICUArgs<(typeof en)[Which], { ICUArgument: Value; ICUNumberArgument: number }>;
type Arguments<Which extends Kind> = keyof ValuesOf<Which> extends never ? [] : [values: ValuesOf<Which>];

/** Something to say, not yet in any language. Where it is used as text or as JSON, it is English. */
export class Line {
  readonly kind: Kind;
  readonly values: Record<string, Value>;
  /** The English that a journal holds for it. */
  readonly stored?: string;

  constructor(kind: Kind, values: Record<string, Value> = {}, stored?: string) {
    this.kind = kind;
    this.values = values;
    this.stored = stored;
  }

  toString(): string {
    return word(this, 'en');
  }

  toJSON(): string {
    return word(this, 'en');
  }
}

export function say<Which extends Kind>(kind: Which, ...[values]: Arguments<Which>): Line {
  return new Line(kind, values as Line['values']);
}

/** Joins those of the items that are there. */
export function list(how: Joint, items: readonly (Words | false | undefined)[]): Line {
  return new Line(`list.${how}`, { items: items.filter((item): item is Words => Boolean(item)) });
}

export function word(words: Words, language: Language): string {
  if (typeof words === 'string') return words;
  if (words.stored === undefined) return format(words, language);
  try {
    return language === 'en' ? words.stored : format(words, language);
  } catch {
    // It was stored by a release with other kinds or parameters.
    return words.stored;
  }
}

/** `say` and `word` in one, for an edge that knows its reader. */
export type Translate = (<Which extends Kind>(kind: Which, ...values: Arguments<Which>) => string) & {
  language: Language;
  word(words: Words): string;
};

export function translator(language: Language): Translate {
  const inLanguage = (words: Words): string => word(words, language);
  const translate = <Which extends Kind>(kind: Which, ...values: Arguments<Which>): string =>
    inLanguage(say(kind, ...values));
  return Object.assign(translate, { language, word: inLanguage });
}

/** The line and all those among its values. */
export function linesIn(value: Value): Line[] {
  if (value instanceof Line) return [value, ...Object.values(value.values).flatMap(linesIn)];
  return typeof value === 'object' ? value.flatMap(linesIn) : [];
}

/** Each message is parsed when it is first used, so the catalog's size costs a cold start nothing. */
const formats = new Map<string, IntlMessageFormat>();

function format({ kind, values }: Line, language: Language): string {
  const messages = MESSAGES[language];
  const show = (value: Value): string | number => {
    if (value instanceof Line) return word(value, language);
    if (typeof value !== 'object') return value;
    return value.map(show).join(messages[kind.startsWith('list.') ? kind : 'list.comma']);
  };
  if (kind.startsWith('list.')) return String(show(values.items ?? []));
  if (!messages[kind].includes('{')) return messages[kind];

  const key = `${language} ${kind}`;
  const message = formats.get(key) ?? new IntlMessageFormat(messages[kind], language, undefined, { ignoreTag: true });
  formats.set(key, message);
  return String(message.format(Object.fromEntries(Object.entries(values).map(([name, it]) => [name, show(it)]))));
}
