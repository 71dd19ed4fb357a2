import type { Element, Root, RootContent } from 'hast';
import { fromHtml } from 'hast-util-from-html';
import { toMdast } from 'hast-util-to-mdast';
import { gfmToMarkdown } from 'mdast-util-gfm';
import { type Options, toMarkdown } from 'mdast-util-to-markdown';
import { inScript } from '../scripts.ts';
import { checkDepth } from './nesting.ts';

const MAX_COLUMN_SPAN = 50;
const UNSEEN = /^(head|script|style|noscript|template|svg|nav|img|button|iframe)$/;
const BLOCK = /^(p|div|h[1-6]|ul|ol|li|dl|dt|dd|blockquote|pre|section|br)$/;
const TABLE_PART = /^(table|thead|tbody|tfoot|tr|td|th)$/;
/** `user_id`, `R&D` and addresses mean the same unescaped, and a search must find them. */
const NEEDLESS_ESCAPE = /(?<=[\p{L}\d])\\(?=[_&@.:][\p{L}\d/])/gu;

const STYLE: Options = {
  bullet: '-',
  rule: '-',
  extensions: [gfmToMarkdown({ tablePipeAlign: false })],
  handlers: { text: (node, _parent, state, info) => state.safe(node.value, info).replace(NEEDLESS_ESCAPE, '') },
};

/** Every reader writes its Markdown through this, so that text which looks like markup stays text. */
export function htmlToMarkdown(html: string, name: string): string {
  checkDepth(html, name);
  const tree = fromHtml(html);
  tidy(tree, false);
  return toMarkdown(toMdast(tree, { document: true }), STYLE).trim();
}

export function element(tag: string, text: string): string {
  return `<${tag}>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</${tag}>`;
}

export function tableOf(rows: string[][]): string {
  return `<table>${rows.map((row) => `<tr>${row.map((cell) => element('td', cell)).join('')}`).join('')}</table>`;
}

/** Leaves what a reader of the page would see, in shapes that Markdown can hold. */
function tidy(parent: Root | Element, inCell: boolean): void {
  parent.children = parent.children.flatMap((node): RootContent[] => {
    if (node.type !== 'element') return node.type === 'text' ? [node] : [];
    const { tagName, properties } = node;
    if (UNSEEN.test(tagName) || properties.hidden || /display:\s*none/i.test(String(properties.style))) return [];
    // A field's hint is not its value, and a locked field still has one.
    node.properties = { ...properties, placeholder: undefined, disabled: undefined };
    if (Number(properties.colSpan) > MAX_COLUMN_SPAN) node.properties.colSpan = MAX_COLUMN_SPAN;
    if (tagName === 'a' && !/^(https?|mailto):/i.test(String(properties.href))) node.tagName = 'span';
    const caption = tagName === 'table' ? shapeTable(node) : [];
    tidy(node, inCell || /^t[dh]$/.test(node.tagName));
    markScript(node);
    if (inCell && BLOCK.test(node.tagName)) return [{ type: 'text', value: ' ' }, ...node.children];
    return [...caption, node];
  });
}

function markScript(node: Element): void {
  const found = /^su[pb]$/.exec(node.tagName) ?? /(?<=vertical-align: ?)su[pb]/.exec(String(node.properties.style));
  if (!found) return;
  const script = found[0] === 'sup' ? 'sup' : 'sub';
  const textOf = (one: RootContent): string =>
    one.type === 'element' ? one.children.map(textOf).join('') : 'value' in one ? one.value : '';
  const text = textOf(node).trim();
  if (inScript(text, script) !== text) node.children = [{ type: 'text', value: inScript(text, script) }];
}

/** A table that only lays out a page becomes blocks. Any other gets its first row as a header. Returns its caption. */
function shapeTable(table: Element): Element[] {
  const captions = childrenOf(table).filter(({ tagName }) => tagName === 'caption');
  table.children = childrenOf(table).filter(({ tagName }) => TABLE_PART.test(tagName));
  const groups = childrenOf(table);
  const rows = groups.flatMap(childrenOf);
  const cells = rows.flatMap(childrenOf);
  const isLayout = cells.length <= rows.length || table.properties.role === 'presentation' || cells.some(holdsTable);
  if (isLayout) for (const part of [table, ...groups, ...rows, ...cells]) part.tagName = 'div';
  else for (const cell of rows.slice(0, 1).flatMap(childrenOf)) cell.tagName = 'th';
  return captions.map((caption) => ({ ...caption, tagName: 'p' }));
}

function holdsTable(node: Element): boolean {
  return childrenOf(node).some((child) => child.tagName === 'table' || holdsTable(child));
}

function childrenOf({ children }: Element): Element[] {
  return children.filter((child) => child.type === 'element');
}
