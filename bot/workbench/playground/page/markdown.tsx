import { Lexer, type Token as MarkdownToken, type MarkedToken, type Tokens } from 'marked';
import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { decodeEntities } from '../../fake-slack/plain-text.ts';
import { Link, Token, withEmoji } from './mrkdwn.tsx';
import { Table } from './table.tsx';

const TAGS = {
  paragraph: 'p',
  heading: 'h3',
  blockquote: 'blockquote',
  strong: 'b',
  em: 'i',
  del: 's',
  list_item: 'li',
} as const;

/** Builds elements from the lexer's tokens, never from HTML, so that markup in the text stays text. */
export function Markdown({ text }: { text: string }): JSX.Element {
  return useMemo(() => <div class="markdown">{views(Lexer.lex(text))}</div>, [text]);
}

function views(tokens: MarkdownToken[]): ComponentChildren {
  // Only extensions add other tokens, and none is in use.
  return (tokens as MarkedToken[]).map(view);
}

function view(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'text':
      return token.tokens ? views(token.tokens) : words(token.raw);
    case 'escape':
      return token.text;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return <pre>{token.text}</pre>;
    case 'link':
    case 'image':
      return <Link url={token.href}>{views(token.tokens)}</Link>;
    case 'list':
      return token.ordered ? <ol start={token.start || 1}>{views(token.items)}</ol> : <ul>{views(token.items)}</ul>;
    case 'table':
      return table(token);
    case 'hr':
      return <hr />;
    case 'br':
      return <br />;
    case 'space':
    case 'def':
      return null;
    case 'html':
    case 'checkbox':
      return token.raw;
    default: {
      const Tag = TAGS[token.type];
      return <Tag>{views(token.tokens)}</Tag>;
    }
  }
}

function words(text: string): ComponentChildren {
  const parts = text.split(/<([@#!][\w^]+)(?:\|[^<>]*)?>/);
  return parts.map((part, index) =>
    index % 2 ? <Token key={index} target={part} /> : withEmoji(decodeEntities(part)),
  );
}

function table({ header, rows, align }: Tokens.Table): JSX.Element {
  return <Table rows={[header, ...rows].map((row) => row.map(({ tokens }) => views(tokens)))} alignments={align} />;
}
