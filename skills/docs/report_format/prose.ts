import { Marked, type MarkedToken, type Token } from 'marked';
import type { Block, Span } from './blocks.ts';

/** By the standard, `**重点：**内容` is not bold, since no space follows it. Its writers mean it to be. */
const CHINESE_BOLD = /^\*\*([^*\n]*[\u3000-\u9fff\uff00-\uffef][^*\n]*)\*\*/;
const WEB_LINK = /^(https?:\/\/|mailto:)/i;

const markdown = new Marked({
  breaks: true,
  tokenizer: {
    // Raw HTML stays text, and a line such as `[1]: done` is not swallowed as a link's definition.
    html: () => undefined,
    tag: () => undefined,
    def: (source) => (/^ {0,3}\[[^\]\n]+\]: *<?https?:/.test(source) ? false : undefined),
    emStrong(source) {
      const [raw, text] = CHINESE_BOLD.exec(source) ?? [];
      return raw && text ? { type: 'strong', raw, text, tokens: this.lexer.inlineTokens(text) } : false;
    },
    // An address ends where Chinese punctuation goes on with the sentence.
    url(source) {
      const [raw] = /^https?:\/\/[!-~]+(?=[，。；）、])/.exec(source) ?? [];
      return raw ? { type: 'link', raw, href: raw, text: raw, tokens: [{ type: 'text', raw, text: raw }] } : false;
    },
  },
});

/** Markdown as blocks, with its largest heading at `topLevel`. */
export function proseBlocks(text: string, topLevel: number): Block[] {
  const tokens = markdown.lexer(text);
  const largest = tokens.reduce((depth, token) => (token.type === 'heading' ? Math.min(depth, token.depth) : depth), 6);
  return blocksOf(tokens, (depth) => Math.min(6, topLevel + Math.max(0, depth - largest)));
}

export function proseSpans(text: string): Span[] {
  return spansOf(markdown.Lexer.lexInline(text, markdown.defaults));
}

/** Text as it is, unless all of it is one web address. */
export function plainSpans(text: string): Span[] {
  return [{ text, href: /^https?:\/\/\S+$/.test(text) ? text : undefined }];
}

function blocksOf(tokens: Token[], levelOf: (depth: number) => number): Block[] {
  return (tokens as MarkedToken[]).flatMap((token): Block[] => {
    switch (token.type) {
      case 'heading':
        return [{ kind: 'heading', level: levelOf(token.depth), spans: spansOf(token.tokens) }];
      case 'paragraph':
      case 'text':
        return [{ kind: 'paragraph', spans: spansOf(token.tokens ?? [token]) }];
      case 'blockquote':
        return [{ kind: 'quote', blocks: blocksOf(token.tokens, levelOf) }];
      case 'code':
        return [{ kind: 'code', text: token.text }];
      case 'hr':
        return [{ kind: 'rule' }];
      case 'list': {
        const items = token.items.map(({ tokens, task, checked }) => {
          const blocks = blocksOf(tokens, levelOf);
          if (task && blocks[0]?.kind === 'paragraph') blocks[0].spans.unshift({ text: checked ? '✓ ' : '□ ' });
          return blocks;
        });
        return [{ kind: 'list', start: token.ordered ? Number(token.start) : undefined, items }];
      }
      case 'table': {
        const rows = [token.header, ...token.rows].map((row) => row.map((cell) => spansOf(cell.tokens)));
        return [{ kind: 'table', isNumeric: token.align.map((side) => side === 'right'), rows }];
      }
      default:
        return [];
    }
  });
}

function spansOf(tokens: Token[], style: Omit<Span, 'text'> = {}): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case 'strong':
        return spansOf(token.tokens, { ...style, bold: true });
      case 'em':
        return spansOf(token.tokens, { ...style, italic: true });
      case 'del':
        // One tilde is how people write "about" and ranges.
        return token.raw.startsWith('~~')
          ? spansOf(token.tokens, { ...style, struck: true })
          : [{ ...style, text: token.raw }];
      case 'codespan':
        return [{ ...style, text: token.text, code: true }];
      // A picture on the web is never fetched, so it is a link too.
      case 'link':
      case 'image':
        if (!WEB_LINK.test(token.href)) return [{ ...style, text: token.raw }];
        return token.text ? spansOf(token.tokens, { ...style, href: token.href }) : plainSpans(token.href);
      case 'br':
        return [{ text: '\n' }];
      case 'checkbox':
        return [];
      default:
        return [{ ...style, text: 'text' in token ? token.text : token.raw }];
    }
  });
}
