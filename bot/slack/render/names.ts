import type { KnownBlock } from '@slack/types';
import { SLACK_ID } from '../../engine/report/names.ts';
import { escapeText, inertMarkdown, plain } from '../markup.ts';
import { cut, type Rendered, SECTION_LIMIT } from './blocks.ts';

/** Code, links and real mentions stay. What is left is an id, or a mention that was escaped. */
const PIECES = new RegExp(
  [
    /```[\s\S]*?```|`[^`\n]*`|<[^<>]*>|https?:\S+/.source,
    /&lt;[@#](?<token>[A-Z0-9]+)(?:\|[^<>&]*)?(?:>|&gt;)/.source,
    `(?<![/=_.-])[@#]?(?<bare>${SLACK_ID.source})(?![/_-]|\\.\\w)`,
  ].join('|'),
  'g',
);

/** The ids that a message's words hold. */
export function idsIn({ blocks }: Rendered): string[] {
  const pieces = blocks.flatMap((block) => [...wordsOf(block).matchAll(PIECES)]);
  return pieces.flatMap(({ groups }) => groups?.token ?? groups?.bare ?? []);
}

/** People and channels by name, as plain text that notifies nobody. With `links`, a channel is a link. */
export function withNames(message: Rendered, names: Record<string, string>, { links = false } = {}): Rendered {
  const named = (text: string, inert: (name: string) => string): string =>
    text.replace(PIECES, (piece: string, ...rest: unknown[]) => {
      const { token, bare } = rest.at(-1) as Record<string, string | undefined>;
      const id = token ?? bare ?? '';
      const name = names[id];
      if (name && links && /^[CG]/.test(id)) return `<#${id}>`;
      return name ? inert(name) : piece;
    });
  const blocks = message.blocks.map((block): KnownBlock => {
    if (block.type === 'markdown') return { ...block, text: inertMarkdown(named(block.text, String)) };
    if (block.type !== 'section' || !block.text) return block;
    return { ...block, text: { ...block.text, text: cut(named(block.text.text, plain), SECTION_LIMIT) } };
  });
  return { ...message, text: named(message.text, escapeText), blocks };
}

function wordsOf(block: KnownBlock): string {
  return (block.type === 'markdown' && block.text) || (block.type === 'section' && block.text?.text) || '';
}
