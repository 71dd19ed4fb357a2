import type { Button, KnownBlock, PlainTextElement } from '@slack/types';
import type { Input } from '../../catalog/registry/json-schema.ts';
import { textOf } from '../../catalog/templates/expressions.ts';
import type { Named } from '../../engine/steer/named-request.ts';
import { shorten } from '../../shorten.ts';
import type { Piece } from '../../skill-api/protocol.ts';
import { authored } from '../authored.ts';
import { escapeText, plain } from '../markup.ts';

/** A message, within Slack's limits. */
export interface Rendered {
  /** For notifications, and all that is sent if Slack refuses the blocks. */
  text: string;
  blocks: KnownBlock[];
  /** The whole of what had to be cut, to be attached. */
  overflow?: { name: string; content: string };
}

/** What a button does, and to what. The server checks who clicked, so none of this is trusted. */
export interface Click {
  run?: string;
  prompt?: number;
  step?: string;
  /** What a form starts, and the values that it opens with. Or the answer that a button gives. */
  starts?: Named;
  values?: Input;
  note?: string;
  connection?: string;
}

export const SECTION_LIMIT = 3_000;
/** Slack documents no limit on all of a message's blocks, but refuses them at about 13,000 characters, or sooner. */
export const MESSAGE_LIMIT = 11_000;
const FALLBACK_LIMIT = 3_800;
const EDIT_BYTES = 4_000;

/** Without `expand`, Slack folds a long section, and the buttons under it would show while what they act on does not. */
export function section(mrkdwn: string, accessory?: Button): KnownBlock {
  const text = { type: 'mrkdwn', text: cut(mrkdwn, SECTION_LIMIT), verbatim: true } as const;
  return { type: 'section', text, accessory, expand: true };
}

/** As few sections as hold these lines. */
export function sections(lines: string[]): KnownBlock[] {
  const groups: string[] = [];
  for (const line of lines) {
    const last = groups.at(-1);
    if (last !== undefined && last.length + line.length < SECTION_LIMIT) groups[groups.length - 1] = `${last}\n${line}`;
    else groups.push(line);
  }
  return groups.filter((group) => group.trim()).map((group) => section(group));
}

/** The first of these texts, as far as they come to no more than `limit` characters with a line break after each. */
export function asManyAsFit(texts: string[], limit: number): string[] {
  let length = 0;
  return texts.filter((text) => {
    length += text.length + 1;
    return length <= limit;
  });
}

/** The characters of all the texts in some blocks. */
export function lengthOf(blocks: KnownBlock[]): number {
  let length = 0;
  JSON.stringify(blocks, (key, value) => {
    if (key === 'text' && typeof value === 'string') length += value.length;
    return value;
  });
  return length;
}

/** The blocks in as few messages as hold them. */
export function inMessages(blocks: KnownBlock[]): KnownBlock[][] {
  const messages: KnownBlock[][] = [[]];
  for (const block of blocks) {
    const last = messages.at(-1) ?? [];
    if (lengthOf([...last, block]) <= MESSAGE_LIMIT) last.push(block);
    else messages.push([block]);
  }
  return messages;
}

export function context(mrkdwn: string): KnownBlock {
  return { type: 'context', elements: [{ type: 'mrkdwn', text: cut(mrkdwn, SECTION_LIMIT), verbatim: true }] };
}

export function button(label: string, action: string, click: Click, style?: Button['style']): Button {
  const text = { type: 'plain_text', text: label, emoji: true } as const;
  return { type: 'button', text, action_id: action, value: JSON.stringify(click), style };
}

export function actions(buttons: Button[]): KnownBlock[] {
  return buttons.length > 0 ? [{ type: 'actions', elements: buttons }] : [];
}

export function fallbackText(text: string, ending = ''): string {
  return cut(escapeText(text), FALLBACK_LIMIT - ending.length) + ending;
}

/** As much of a message's text as `chat.update` takes, which counts bytes. */
export function editable(text: string): string {
  if (Buffer.byteLength(text) <= EDIT_BYTES) return text;
  return cut(text, new TextEncoder().encodeInto(text, new Uint8Array(EDIT_BYTES - Buffer.byteLength('…'))).read);
}

export function plainMessage(text: string): Rendered {
  return { text: fallbackText(text), blocks: sections(text.split('\n').map(plain)).slice(0, 10) };
}

/** Text that a template may have written. Its pieces count only if they are this very text. */
export function messageOfPieces(text: string, pieces: Piece[] | undefined): Rendered {
  if (!pieces || textOf(pieces) !== text) return plainMessage(text);
  const mrkdwn = authored(pieces);
  return { text: cut(mrkdwn, FALLBACK_LIMIT), blocks: sections(mrkdwn.split('\n')).slice(0, 10) };
}

/** Never ends inside an entity or a token. */
export function cut(mrkdwn: string, limit: number): string {
  return mrkdwn.length <= limit ? mrkdwn : shorten(mrkdwn, limit).replace(/(&\w*|<[^<>]*)…$/, '…');
}

export function label(text: string, limit: number): PlainTextElement {
  return { type: 'plain_text', text: shorten(text, limit), emoji: false };
}
