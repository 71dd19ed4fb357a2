/** One word or `name=value` pair, and where it stands in the text. */
export interface Token {
  name?: string;
  value: string;
  start: number;
  end: number;
}

export interface ParsedWords {
  words: string[];
  pairs: [name: string, value: string][];
}

/** Phones and Slack turn `--` into a dash as it is typed. */
const NAME = /(?:--|[—–])?([\p{L}_][\p{L}\p{N}_.-]*)=/uy;
const TYPED_DASH = /(?<!\S)[—–](?=[a-z])/g;

/** A quote closes only at the end of a word, so an apostrophe inside a value is kept. */
const CLOSERS: Record<string, RegExp> = {
  '"': /"[,;.?!]?(?=\s|$)/g,
  "'": /'[,;.?!]?(?=\s|$)/g,
  '“': /”[,;.?!]?(?=\s|$)/g,
  '‘': /’[,;.?!]?(?=\s|$)/g,
  '`': /`[,;.?!]?(?=\s|$)/g,
  '```': /```/g,
};
const LANGUAGE = /^(?:sql|json|ya?ml|te?xt|csv|sh|bash)\n/i;

/** People paste commands and values in code formatting. This is the text without it, if it is one such piece. */
export function withoutCodeMarks(text: string): string {
  const [, fenced, inline] = /^\s*(?:```((?:(?!```)[\s\S])*)```|`([^`]*)`)\s*$/.exec(text) ?? [];
  return (fenced?.replace(LANGUAGE, '') ?? inline)?.trim() ?? text;
}

/** Splits typed arguments into plain words and `name=value` pairs. An unclosed quote is ordinary text. */
export function parseWords(text: string): ParsedWords {
  const parsed: ParsedWords = { words: [], pairs: [] };
  for (const { name, value } of tokenize(text)) {
    if (name === undefined) parsed.words.push(value);
    else parsed.pairs.push([name, value]);
  }
  return parsed;
}

/** A name that is given twice makes a list. */
export function valuesOfPairs(pairs: [string, string][]): Record<string, unknown> {
  const lists = new Map<string, string[]>();
  for (const [name, value] of pairs) lists.set(name, [...(lists.get(name) ?? []), value]);
  return Object.fromEntries([...lists].map(([name, values]) => [name, values.length === 1 ? values[0] : values]));
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  // Remembered, so that many unclosed quotes cost one pass over the text.
  const unclosed = new Set<string>();
  let next = find(/\S/g, text, 0);
  while (next) {
    const start = next.index;
    const named = find(NAME, text, start);
    const from = named ? endOfName(text, start + named[0].length) : start;
    const quotation = enclosed(text, from, unclosed);
    const { value, end } = quotation ?? bare(text, from, named !== null);
    const isCode = quotation && text[from] === '`';
    if (isCode && !named) tokens.push(...tokensInCode(value, text.indexOf(value, from), start, end));
    else tokens.push({ name: named?.[1], value: isCode ? value : value.replace(TYPED_DASH, '--'), start, end });
    next = find(/\S/g, text, end);
  }
  return tokens;
}

/** A client puts a code block on a line of its own, even after `sql=`. */
function endOfName(text: string, at: number): number {
  return at + (find(/\s+(?=```)/y, text, at)?.[0].length ?? 0);
}

/** `a=1 b=2` is two pairs, `sql=select 1` is one, and any other code is one word. */
function tokensInCode(code: string, offset: number, start: number, end: number): Token[] {
  const named = find(NAME, code, 0);
  if (!named) return [{ value: code, start, end }];
  const inner = tokenize(code).map((it) => ({ ...it, start: it.start + offset, end: it.end + offset }));
  return inner.every(({ name }) => name) ? inner : [{ name: named[1], value: code.slice(named[0].length), start, end }];
}

/** Finds where a value in quotes or brackets ends, if one starts at the given place. */
export function enclosureReader(text: string): (from: number) => number | undefined {
  const unclosed = new Set<string>();
  return (from) => enclosed(text, from, unclosed)?.end;
}

type Span = Pick<Token, 'value' | 'end'>;

function enclosed(text: string, from: number, unclosed: Set<string>): Span | undefined {
  const opener = text.startsWith('```', from) ? '```' : text.charAt(from);
  if (unclosed.has(opener)) return undefined;
  const closer = CLOSERS[opener];
  if (!closer && opener !== '{' && opener !== '[') return undefined;
  const span = closer ? quoted(text, from + opener.length, closer) : bracketed(text, from);
  if (!span) unclosed.add(opener);
  return span && opener === '```' ? { ...span, value: span.value.replace(LANGUAGE, '').trim() } : span;
}

function quoted(text: string, from: number, closer: RegExp): Span | undefined {
  const close = find(closer, text, from);
  return close ? { value: text.slice(from, close.index), end: close.index + close[0].length } : undefined;
}

/** JSON keeps its brackets and its spaces. */
function bracketed(text: string, from: number): Span | undefined {
  let depth = 0;
  for (const part of text.slice(from).matchAll(/"(?:\\.|[^"\\])*"?|[[\]{}]/g)) {
    if (part[0] === '{' || part[0] === '[') depth += 1;
    if (part[0] === '}' || part[0] === ']') depth -= 1;
    if (depth > 0) continue;
    const end = wordEnd(text, from + part.index);
    return { value: text.slice(from, end), end };
  }
  return undefined;
}

function bare(text: string, from: number, named: boolean): Span {
  const end = wordEnd(text, from);
  const value = text.slice(from, end);
  if (!named) return { value, end };
  // The comma in `x=region, y=revenue` separates pairs. The one in `delimiter=, header=no` is the value.
  const following = find(/\S/g, text, end);
  const separates = value.length > 1 && /[,;]$/.test(value) && following && find(NAME, text, following.index);
  return { value: separates ? value.slice(0, -1) : value, end };
}

function wordEnd(text: string, from: number): number {
  return find(/\s/g, text, from)?.index ?? text.length;
}

function find(pattern: RegExp, text: string, from: number): RegExpExecArray | null {
  pattern.lastIndex = from;
  return pattern.exec(text);
}
