import { shorten } from '../shorten.ts';
import type { Piece } from '../skill-api/protocol.ts';
import { escapeText, plain } from './markup.ts';

/** While the author's markup is read, each value is a mark from a private range, so that none can take part in it. */
const SLOT = /\ue000(\d+)\ue001/g;
const MARKUP = /<([^<>|\n]+)(?:\|([^<>\n]*))?>|https?:\/\/[^\s<>|"`]*[^\s<>|"`.,;:!?)'*_~]|\ue000\d+\ue001|[&<>]/g;

/**
 * A template's text as mrkdwn. Its author's formatting, links and mentions work. A value may fill in an address, an id
 * or a label there, but is otherwise as inert as any outside text, unless it is typed as a user or a channel.
 */
export function authored(pieces: Piece[]): string {
  const filled = (marked: string, show = (piece: Piece): string => piece.text): string =>
    marked.replace(SLOT, (_, index) => show(pieces[Number(index)] ?? { kind: 'value', text: '' }));
  const asWords = (marked: string): string => filled(escapeText(marked), showValue);

  function showToken(whole: string, target: string, label?: string): string {
    const labelled = (inner: string): string =>
      `<${escapeText(inner)}${label && filled(label).trim() ? `|${escapeText(filled(label)).replace(/\s+/g, ' ')}` : ''}>`;
    const value = filled(target).trim();
    if (/^[@#]/.test(target)) return /^(@[UW]|#[CGD])[A-Z0-9]+$/.test(value) ? `<${value}>` : plain(value);
    if (/^!(here|channel|everyone)$|^!(subteam|date)\^/.test(target) && !/[<>|\n]/.test(value)) return labelled(value);
    if (/^(https?:\/\/|mailto:)./.test(value)) return labelled(value.replace(/[\s<>|]/g, encodeURIComponent));
    // A link whose address turned out to be none still shows its words.
    return label !== undefined && target.startsWith('\ue000') ? asWords(label) : asWords(whole);
  }

  const marked = pieces.map(({ kind, text }, index) => (kind === 'author' ? text : `\ue000${index}\ue001`)).join('');
  return marked.replace(MARKUP, (whole, target?: string, label?: string) => {
    if (target !== undefined) return showToken(whole, target, label);
    return whole.startsWith('http') ? plain(filled(whole)) : asWords(whole);
  });
}

function showValue({ kind, text }: Piece): string {
  if (kind === 'id' && /^[UW][A-Z0-9]+$/.test(text)) return `<@${text}>`;
  return kind === 'id' && /^[CG][A-Z0-9]+$/.test(text) ? `<#${text}>` : plain(text);
}

/** As much of a text as `limit` characters hold, with a mark where it is cut. */
export function firstPieces(pieces: Piece[], limit: number): Piece[] {
  let left = limit;
  return pieces.flatMap(({ kind, text }): Piece[] => {
    const room = left;
    left -= text.length;
    if (room < 0) return [];
    return left >= 0 ? [{ kind, text }] : [{ kind: kind === 'id' ? 'value' : kind, text: shorten(text, room || 1) }];
  });
}
