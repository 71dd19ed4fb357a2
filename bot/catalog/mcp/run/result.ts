import type { CallToolResult } from '@modelcontextprotocol/client';
import { extension } from 'mime-types';
import { parseExactly } from '../../../exact-json.ts';
import type { Call } from '../../../skill-api/define-skill.ts';
import type { FileRef } from '../../../skill-api/protocol.ts';

/** Longer text comes as a file too, since all of a reply must fit an Invoke. */
const MAX_TEXT_LENGTH = 500_000;

interface Part {
  text?: string;
  file?: { name: string; bytes: Buffer | string };
}

export function textOf({ content = [] }: CallToolResult): string {
  return content.flatMap((block) => partOf(block, '').text ?? []).join('\n');
}

/** A tool's result in the shape that `readTool` promises. */
export async function dataOf(
  name: string,
  answer: CallToolResult,
  call: Call,
): Promise<{ text: string; result?: unknown; files: FileRef[] }> {
  const { content = [], structuredContent } = answer;
  const whole = textOf(answer) || (structuredContent === undefined ? '' : JSON.stringify(structuredContent, null, 2));
  const stem = name.replace(/[^\w-]+/g, '_');
  const parts = content.map((block) => partOf(block, stem));
  const isLong = whole.length > MAX_TEXT_LENGTH;
  if (isLong) parts.push({ file: { name: `${stem}.txt`, bytes: whole } });

  const files: FileRef[] = [];
  for (const { file } of parts) {
    const isTaken = files.some((it) => it.name === file?.name);
    if (file) files.push(await call.write(isTaken ? `${files.length + 1}-${file.name}` : file.name, file.bytes));
  }
  const text = isLong
    ? `This is only the start. All of it is in ${stem}.txt.\n${whole.slice(0, MAX_TEXT_LENGTH)}`
    : whole;
  return { text, result: structuredContent ?? jsonIn(text), files };
}

function partOf(block: CallToolResult['content'][number], stem: string): Part {
  const file = (base64: string, type = '', name = `${stem}.${extension(type) || 'bin'}`): Part => ({
    file: { name, bytes: Buffer.from(stem ? base64 : '', 'base64') },
  });
  switch (block.type) {
    case 'text':
      return { text: block.text };
    case 'resource_link':
      return { text: `${block.title ?? block.name}: ${block.uri}` };
    case 'resource': {
      const { resource } = block;
      if ('text' in resource) return { text: resource.text };
      return file(resource.blob, resource.mimeType, /\/([\w.-]{1,100}\.\w{1,8})$/.exec(resource.uri)?.[1]);
    }
    default:
      return file(block.data, block.mimeType);
  }
}

function jsonIn(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? parseExactly(text) : undefined;
  } catch {
    return undefined;
  }
}
