import type { Block, Control, RichNode } from './block-kit.ts';

type Content = { text?: string; blocks?: Block[]; files?: { name: string }[] };

/** What a person reads in a message or view: its blocks (or else its text), buttons as `[Label]`, and file names. */
export function textOf({ text = '', blocks = [], files = [] }: Content): string {
  const lines = blocks.length > 0 ? blocks.map(blockText) : [text];
  return decodeEntities([...lines, ...files.map(({ name }) => `(file: ${name})`)].filter(Boolean).join('\n'));
}

export function decodeEntities(text: string): string {
  return text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
}

/** The users, groups and broadcasts that a message names in a way that notifies. Plain text names nobody. */
export function mentionsIn({ text = '', blocks = [] }: Content): string[] {
  return [...new Set([...mentionTokens(text), ...mentionsUnder(blocks)])];
}

function mentionTokens(text: string): string[] {
  const tokens = text.matchAll(/<(?:@|!subteam\^|!(?=here|channel|everyone))(\w+)(?:\|[^<>]*)?>/g);
  return Array.from(tokens, ([, target = '']) => target);
}

function mentionsUnder(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const node: Partial<RichNode> = value;
  if (node.type === 'mrkdwn' || node.type === 'markdown') return mentionTokens(node.text ?? '');
  const target = node.user_id ?? node.usergroup_id ?? node.range;
  return target ? [target] : Object.values(value).flatMap(mentionsUnder);
}

function blockText(block: Block): string {
  switch (block.type) {
    case 'section': {
      const texts = [block.text, ...(block.fields ?? [])]
        .flatMap((part) => part?.text ?? [])
        .map((text) => (block.expand ? text : folded(text)));
      const { accessory } = block;
      return [...texts, ...(accessory && accessory.type !== 'image' ? [controlText(accessory)] : [])].join('\n');
    }
    case 'header':
      return block.text.text;
    case 'markdown':
      return block.text;
    case 'context':
      return block.elements.map((part) => (part.type === 'image' ? part.alt_text : part.text)).join(' ');
    case 'actions':
      return block.elements.map(controlText).join(' ');
    case 'image':
      return `(image: ${block.alt_text})`;
    case 'rich_text':
      return block.elements.map(richText).join('\n');
    case 'table':
      return block.rows.map((row) => row.map(richText).join(' | ')).join('\n');
    case 'input':
      return block.label.text;
    case 'divider':
      return '---';
  }
}

/** Slack does not say how much of a long section it shows at first. */
function folded(text: string): string {
  const start = text.split('\n').slice(0, 5).join('\n').slice(0, 700);
  return start === text ? text : `${start}… Show more`;
}

function controlText(control: Control): string {
  return `[${control.type === 'button' ? control.text.text : (control.placeholder?.text ?? control.type)}]`;
}

export function richText(node: RichNode): string {
  if (node.elements) return node.elements.map(richText).join(node.type === 'rich_text_list' ? '\n' : '');
  if (node.user_id) return `<@${node.user_id}>`;
  if (node.channel_id) return `<#${node.channel_id}>`;
  if (node.type === 'emoji') return `:${node.name}:`;
  // Rich text is literal, so its ampersands must survive the decoding that mrkdwn needs.
  return String(node.text ?? node.url ?? node.value ?? '').replaceAll('&', '&amp;');
}
