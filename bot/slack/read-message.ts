/** The one reader of Slack messages, for requests, threads and triggers alike. */

import type { MessageContent, RemoteFile } from '../engine/record/request.ts';
import { isRecord } from '../is-record.ts';
import { remoteFileOf, type SlackFile } from './download.ts';
import { fromSlack, withLinkLabels } from './markup.ts';

/** The parts of a message that may hold its words or its files. */
export interface SlackMessage {
  ts?: string;
  bot_id?: string;
  text?: string;
  blocks?: unknown[];
  attachments?: Attached[];
  files?: SlackFile[];
}

/** An alert's card, a link's preview, pasted cells, or a forwarded message. */
interface Attached extends SlackMessage {
  is_share?: boolean;
  is_msg_unfurl?: boolean;
  message_blocks?: { message?: SlackMessage }[];
  from_url?: string;
  author_name?: string;
  channel_name?: string;
  pretext?: string;
  title?: string;
  title_link?: string;
  fields?: { title?: string; value?: string }[];
  footer?: string;
  fallback?: string;
}

/** A person's `text` is what they typed, less any mention of `self`. A bot's is all that its blocks say too. */
export function readMessage(message: SlackMessage, self: string[] = []): MessageContent {
  const { text = '', blocks = [], attachments = [], files = [] } = message;
  const isTyped = !message.bot_id;
  const own = isTyped && text ? blocks.filter((it) => typeOf(it) !== 'rich_text') : blocks;
  const [typed, pasted] = [own.filter((it) => typeOf(it) !== 'table'), own.filter((it) => typeOf(it) === 'table')];
  const tables = [...pasted, ...attachments.flatMap((it) => it.blocks ?? [])].filter((it) => typeOf(it) === 'table');
  const cards = attachments.map((it) => ({ attached: it, words: wordsOfAttached(it) }));
  const unreadable = cards.filter(({ attached, words }) => isForward(attached) && !words && !attached.files?.length);
  return {
    text: saidOnce([fromSlack(isTyped ? text : withLinkLabels(text), self), ...typed.map((it) => wordsOf(it, self))]),
    quoted: [...pasted.map((it) => wordsOf(it)), ...cards.map(quotationOf)].filter(Boolean),
    files: [
      ...files.filter(isThere).map(remoteFileOf),
      ...forwardedFiles(attachments),
      ...tables.map((table, index) => tableFile(table, `${message.ts}-${index}`)),
    ],
    mentioned: mentionsIn(message).filter((id) => !self.includes(id)),
    unreadable: unreadable.map(({ attached }) => attached.from_url ?? attached.author_name ?? '?'),
  };
}

/** All that a message says. */
export function messageText(message: SlackMessage): string {
  const { text, quoted } = readMessage(message);
  return saidOnce([text, ...quoted]);
}

function mentionsIn({ text, blocks, attachments }: SlackMessage): string[] {
  const found = JSON.stringify([text, blocks, attachments]).matchAll(
    /(?:<[@#]|"(?:user|channel)_id":")([UWCG][A-Z0-9]+)/g,
  );
  return [...new Set(Array.from(found, ([, id = '']) => id))];
}

function isThere(file: SlackFile): boolean {
  return file.mode !== 'tombstone';
}

function isForward({ is_share, is_msg_unfurl }: Attached): boolean {
  return Boolean(is_share || is_msg_unfurl);
}

/** The bot may not be let in where they came from, and the request may not need them. */
function forwardedFiles(attachments: Attached[]): RemoteFile[] {
  return attachments.flatMap(({ files = [], attachments: inner = [] }) => [
    ...files.map((file) => ({ ...remoteFileOf(file), isOptional: true })),
    ...forwardedFiles(inner),
  ]);
}

function quotationOf({ attached, words }: { attached: Attached; words: string }): string {
  if (!isForward(attached)) return words;
  const { author_name: author, channel_name: channel, from_url: link, files = [] } = attached;
  const origin = ['Forwarded', author && `from ${author}`, channel && `in #${channel}`, link && `(${link})`];
  return `${origin.filter(Boolean).join(' ')}: ${words || (files.length > 0 ? '(only files)' : '(it cannot be read)')}`;
}

function wordsOfAttached(attached: Attached): string {
  const { pretext, author_name, title, title_link, text, fields = [], footer, fallback } = attached;
  const read = (parts: (string | undefined)[]): string[] => parts.map((it) => fromSlack(withLinkLabels(it ?? '')));
  const heading = [pretext, author_name, title && title_link ? `${title} (${title_link})` : title];
  const inner = (attached.message_blocks ?? []).flatMap(({ message }) => message?.blocks ?? []);
  const words = saidOnce([
    ...read(isForward(attached) ? [text] : [...heading, text]),
    ...read(fields.map((field) => [field.title, field.value].filter(Boolean).join(': '))),
    ...[...(attached.blocks ?? []), ...inner].map((it) => wordsOf(it)),
    ...(attached.attachments ?? []).map(wordsOfAttached),
    ...read(isForward(attached) ? [] : [footer]),
  ]);
  // A forward's fallback is only its date and author, and that of blocks is a placeholder.
  const isSummary = !isForward(attached) && fallback !== '[no preview available]';
  return saidOnce([words, ...read(isSummary ? [fallback] : [])]);
}

const INLINE = /^rich_text_(section|quote|preformatted)$/;

/** The words of a block of any type, or of a part of one. */
function wordsOf(node: unknown, self: string[] = []): string {
  if (!isRecord(node)) return '';
  const { type, text, url, elements } = node;
  if (type === 'table') return rowsOf(node).map(csvLine).join('\n');
  if (type === 'mrkdwn' || type === 'plain_text') return fromSlack(withLinkLabels(String(text ?? '')), self);
  if (type === 'emoji') return `:${node.name}:`;
  const id = node.user_id ?? node.channel_id ?? node.usergroup_id ?? (type === 'broadcast' && `@${node.range}`);
  if (id) return self.includes(String(id)) ? '' : String(id);

  const children = [text, node.title, node.fields, elements, node.accessory].flat().map((it) => wordsOf(it, self));
  const parts = [typeof text === 'string' ? text : '', ...children, node.alt_text].filter(Boolean);
  const words = parts.join(INLINE.test(String(type)) ? '' : '\n') || (type === 'raw_number' ? String(node.value) : '');
  if (typeof url !== 'string' || url === words) return words;
  return words ? `${words} (${url})` : url;
}

function typeOf(block: unknown): unknown {
  return isRecord(block) ? block.type : undefined;
}

function rowsOf(table: unknown): string[][] {
  const rows: unknown[] = isRecord(table) && Array.isArray(table.rows) ? table.rows : [];
  return rows.map((row) => [row].flat().map((cell) => wordsOf(cell)));
}

function csvLine(cells: string[]): string {
  return cells.map((cell) => (/[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell)).join(',');
}

/** Pasted cells are a file as well, so that the data skills can take them. */
function tableFile(table: unknown, id: string): RemoteFile {
  return { remote: `table-${id}`, name: 'pasted-table.csv', content: `${wordsOf(table)}\n` };
}

/** Senders repeat themselves in `text`, blocks and fallbacks, each with other formatting. */
function saidOnce(parts: string[]): string {
  const bare = (text: string): string => text.replace(/[\s*_~`>•]/g, '');
  const seen = new Set(['']);
  const said = parts.filter((part) => !seen.has(bare(part)) && seen.add(bare(part))).map((part) => part.trim());
  return said.join('\n');
}
