import { decodeEntities } from '../../fake-slack/plain-text.ts';

export type Span =
  | { kind: 'text' | 'code' | 'pre'; text: string }
  /** Anything in angle brackets: a link, a mention or a date. */
  | { kind: 'token'; target: string; label?: string }
  | { kind: 'bold' | 'italic' | 'strike' | 'quote'; spans: Span[] };

const TOKEN = /<([^<>|\n]+)(?:\|([^<>\n]*))?>/g;
const STYLES: Record<string, 'bold' | 'italic' | 'strike'> = { '*': 'bold', _: 'italic', '~': 'strike' };

const BLOCKS = /```\n?(?<pre>[\s\S]+?)\n?```\n?|(?<quote>(?:^(?:>|&gt;).*\n?)+)/gm;
// A style runs from a mark at the start of a word to the next such mark that ends one, on the same line.
const INLINE = new RegExp(
  [
    /`(?<code>[^`\n]+)`/,
    /<(?<target>[^<>|\n]+)(?:\|(?<label>[^<>\n]*))?>/,
    /(?<![\p{L}\p{N}])(?<mark>[*_~])(?!\s|\k<mark>)(?<styled>.{1,1000}?)(?<!\s)\k<mark>(?![\p{L}\p{N}])/u,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gu',
);

type Groups = Record<string, string | undefined>;

/** Reads Slack's mrkdwn. Entities are decoded last, so escaped text never turns into a token. */
export function parseMrkdwn(text: string): Span[] {
  return scan(text, BLOCKS, parseInline, ({ pre, quote = '' }) =>
    pre
      ? { kind: 'pre', text: literal(pre) }
      : { kind: 'quote', spans: parseInline(quote.replace(/^(?:>|&gt;) ?/gm, '').trimEnd()) },
  );
}

function parseInline(text: string): Span[] {
  const plain = (between: string): Span[] => [{ kind: 'text', text: decodeEntities(between) }];
  return scan(text, INLINE, plain, ({ code, target, label, mark = '', styled = '' }) => {
    if (code) return { kind: 'code', text: literal(code) };
    if (target) return { kind: 'token', target: decodeEntities(target), label: label && decodeEntities(label) };
    return { kind: STYLES[mark] ?? 'bold', spans: parseInline(styled) };
  });
}

function scan(
  text: string,
  pattern: RegExp,
  between: (text: string) => Span[],
  matched: (groups: Groups) => Span,
): Span[] {
  const parts: Span[][] = [];
  let position = 0;
  for (const match of text.matchAll(pattern)) {
    if (match.index > position) parts.push(between(text.slice(position, match.index)));
    parts.push([matched(match.groups ?? {})]);
    position = match.index + match[0].length;
  }
  if (position < text.length) parts.push(between(text.slice(position)));
  return parts.flat();
}

function literal(code: string): string {
  return decodeEntities(code.replace(TOKEN, (_token, target: string, label?: string) => label ?? target));
}
