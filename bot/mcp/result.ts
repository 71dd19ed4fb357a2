import { isUtf8 } from 'node:buffer';
import { buffer } from 'node:stream/consumers';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { lookup } from 'mime-types';
import { fitsAgent } from '../engine/record/notices.ts';
import type { RunView } from '../engine/report/view.ts';
import type { Followed } from '../operations/showing.ts';
import { shorten } from '../shorten.ts';
import type { FileRef } from '../skill-api/protocol.ts';
import { mapFiles } from '../store/files/run-files.ts';
import { FOLLOW } from './tools.ts';

/** The data goes twice, as structured content and as text, beside the files. */
const MAX_DATA_BYTES = 256 * 1024;
const MAX_REPLY_LENGTH = 20_000;

export function failureOf(text: string): CallToolResult {
  return { isError: true, content: [{ type: 'text', text }] };
}

/** A run that is still open is no error, or an agent would start it again. Any ending but `completed` is one. */
export async function resultOf({ view, files, read }: Followed): Promise<CallToolResult> {
  const { id: run, status, ended_at: endedAt } = view;
  const whole = endedAt ? mapFiles(dataOf(view), described) : null;
  const isWhole = Buffer.byteLength(JSON.stringify(whole)) <= MAX_DATA_BYTES;
  const reply = [
    !endedAt && `Not done yet. ${stateOf(view)} Follow it with ${FOLLOW}.`,
    endedAt && status !== 'completed' && `Run ${run} ended as ${status}.`,
    !isWhole && `Its data is left out, as it is over ${MAX_DATA_BYTES / 1024} KB. Ask for less.`,
    !fitsAgent(files) &&
      'Its files are too large to send here. They go to the person in Slack, and their ids can be given to other tools.',
    shorten(view.reply, MAX_REPLY_LENGTH),
  ]
    .filter(Boolean)
    .join('\n');
  const facts = { run, status, data: isWhole ? whole : null, files: files.map(described) };
  const attached = await Promise.all((fitsAgent(files) ? files : []).map((file) => contentOf(file, read)));
  return {
    isError: endedAt !== undefined && status !== 'completed',
    content: [{ type: 'text', text: reply }, { type: 'text', text: JSON.stringify(facts) }, ...attached],
    structuredContent: { ...facts, reply },
  };
}

export function stateOf({ id, status, steps }: RunView): string {
  const running = Object.entries(steps).filter(([, step]) => step.status === 'running');
  const doing = running.map(([name, { message }]) => ` ${name}: ${message || 'Under way.'}`).join('');
  return shorten(`Run ${id} is ${status === 'waiting' ? 'waiting for a person in Slack' : status}.${doing}`, 500);
}

/** A skill's output or, for a template or an undo, each step's. */
function dataOf({ template, undoes, steps }: RunView): unknown {
  if (!template && !undoes) return Object.values(steps)[0]?.output ?? null;
  return Object.fromEntries(Object.entries(steps).map(([name, { output }]) => [name, output]));
}

function described({ id, name, size }: FileRef): Omit<FileRef, 'sha256'> {
  return { id, name, size };
}

async function contentOf(file: FileRef, read: Followed['read']): Promise<ContentBlock> {
  const chunks = await read(file);
  if (!chunks) return { type: 'text', text: `${file.name} is no longer stored.` };
  const bytes = await buffer(chunks);
  const mimeType = lookup(file.name) || 'application/octet-stream';
  if (/^image\/(png|jpeg|gif|webp)$/.test(mimeType)) return { type: 'image', mimeType, data: bytes.toString('base64') };
  if (mimeType.startsWith('audio/')) return { type: 'audio', mimeType, data: bytes.toString('base64') };
  const uri = `skillhand://files/${file.id}/${encodeURIComponent(file.name)}`;
  // In JSON, text can take more room than base64 does.
  const isText = bytes.length <= MAX_DATA_BYTES && isUtf8(bytes) && !bytes.includes(0);
  return {
    type: 'resource',
    resource: { uri, mimeType, ...(isText ? { text: bytes.toString() } : { blob: bytes.toString('base64') }) },
  };
}
