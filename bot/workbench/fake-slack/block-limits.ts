import { marked } from 'marked';
import { z } from 'zod';
import { ApiError } from './api-error.ts';
import { type Block, block, type Control, type Field, plainText } from './block-kit.ts';
import { newId } from './ids.ts';
import { decodeEntities, richText } from './plain-text.ts';

const MARKDOWN_CHARS = 12_000;
const TABLE_CHARS = 10_000;
/** Slack does not document this one. It is what its users have found. */
const MESSAGE_CHARS = 13_200;
const VIEW_BYTES = 250_000;

const view = z.looseObject({
  blocks: z.array(block).max(100),
  callback_id: z.string().max(255).optional(),
  private_metadata: z.string().max(3000).optional(),
  title: plainText(24).optional(),
  submit: plainText(24).optional(),
  close: plainText(24).optional(),
  notify_on_close: z.boolean().optional(),
  type: z.enum(['modal', 'home']),
});
export type ViewContent = z.infer<typeof view>;

/** A message's blocks as Slack would store them, with ids filled in. Throws Slack's error if it would refuse them. */
export function acceptBlocks(raw: unknown): Block[] {
  const blocks = parse(z.array(block).max(50), raw, 'invalid_blocks', '/blocks');
  refuse('invalid_blocks', duplicateIds(blocks));
  if (blocks.reduce((count, each) => count + tablesIn(each), 0) > 1) {
    throw new ApiError('invalid_attachments', ['only_one_table_allowed']);
  }
  if (blocks.some((each) => each.type === 'input' && each.element.type === 'file_input')) {
    throw new ApiError('invalid_blocks', ['file_input works only in modals']);
  }
  const cells = blocks.flatMap((each) => (each.type === 'table' ? each.rows.flat() : []));
  if (decodeEntities(cells.map(richText).join('')).length > TABLE_CHARS) {
    throw new ApiError('invalid_blocks', [`table cells must hold at most ${TABLE_CHARS} characters in all`]);
  }
  const markdown = blocks.map((each) => (each.type === 'markdown' ? each.text : '')).join('');
  if (markdown.length > MARKDOWN_CHARS || charactersIn(blocks) > MESSAGE_CHARS)
    throw new ApiError('msg_blocks_too_long');
  return withIds(blocks);
}

/** The same for a modal or an App Home. */
export function acceptView(raw: unknown, type: ViewContent['type']): ViewContent {
  const content = parse(view, raw, 'invalid_arguments', '/view');
  if (Buffer.byteLength(JSON.stringify(content)) > VIEW_BYTES) throw new ApiError('view_too_large');
  const problems = duplicateIds(content.blocks);
  const has = (blockType: Block['type']): boolean => content.blocks.some((each) => each.type === blockType);
  if (content.type !== type) problems.push(`the view's type must be ${type}`);
  if (has('markdown')) problems.push('markdown blocks work only in messages');
  if (type === 'modal' && !content.title) problems.push('a modal needs a title');
  if (type === 'modal' && has('input') && !content.submit) problems.push('a modal with inputs needs a submit button');
  refuse('invalid_arguments', problems);
  return { ...content, blocks: withIds(content.blocks) };
}

/** What a person can press or fill in within one block. */
export function elementsOf(parent: Block): (Control | Field)[] {
  if (parent.type === 'actions') return parent.elements;
  if (parent.type === 'input') return [parent.element];
  if (parent.type === 'section' && parent.accessory && parent.accessory.type !== 'image') return [parent.accessory];
  return [];
}

function charactersIn(part: unknown): number {
  if (typeof part !== 'object' || part === null) return 0;
  const own = 'text' in part && typeof part.text === 'string' ? part.text.length : 0;
  return Object.values(part).reduce((sum: number, inner) => sum + charactersIn(inner), own);
}

function tablesIn(each: Block): number {
  if (each.type !== 'markdown') return Number(each.type === 'table');
  let count = 0;
  marked.walkTokens(marked.lexer(each.text), ({ type }) => {
    if (type === 'table') count += 1;
  });
  return count;
}

function parse<T>(schema: z.ZodType<T>, raw: unknown, code: string, root: string): T {
  const result = schema.safeParse(raw);
  if (result.success) return result.data;
  const details = result.error.issues.map(
    ({ message, path }) => `${message} [json-pointer:${[root, ...path].join('/')}]`,
  );
  throw new ApiError(code, details);
}

function refuse(code: string, problems: string[]): void {
  if (problems.length > 0) throw new ApiError(code, problems);
}

/** A block id is unique in its message or view; an action id only in its block. */
function duplicateIds(blocks: Block[]): string[] {
  const blockIds = repeated(blocks.map((each) => each.block_id));
  const actionIds = blocks.flatMap((each) => repeated(elementsOf(each).map((element) => element.action_id)));
  return [
    ...blockIds.map((id) => `\`block_id\` "${id}" already exists`),
    ...actionIds.map((id) => `\`action_id\` "${id}" already exists`),
  ];
}

function repeated(ids: (string | undefined)[]): (string | undefined)[] {
  return ids.filter((id, index) => id !== undefined && ids.indexOf(id) !== index);
}

function withIds(blocks: Block[]): Block[] {
  for (const each of blocks) {
    each.block_id ??= newId('b');
    for (const element of elementsOf(each)) element.action_id ??= newId('a');
  }
  return blocks;
}
