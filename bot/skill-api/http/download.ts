import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { MIMEType } from 'node:util';
import { extension } from 'mime-types';
import type { Call } from '../define-skill.ts';
import type { FileRef } from '../protocol.ts';
import type { HttpResponse } from './exchange.ts';

const MAX_FILE_BYTES = 200_000_000;

export function mediaTypeOf(response: HttpResponse): MIMEType {
  try {
    return new MIMEType(response.headers['content-type'] ?? 'text/plain');
  } catch {
    return new MIMEType('application/octet-stream');
  }
}

export function isText(type: MIMEType): boolean {
  return type.type === 'text' || /(^|[+-])(json|ndjson|xml|yaml|javascript|urlencoded)$/.test(type.subtype);
}

/** Whether the server says that its answer is a file to keep. */
export function isAttachment({ headers }: HttpResponse): boolean {
  return /^attachment/i.test(headers['content-disposition'] ?? '');
}

/** Stores the answer as a file. Unless it has been read into `bytes`, it goes by the disk, and not through memory. */
export async function saveAnswer(response: HttpResponse, call: Call, bytes?: Buffer): Promise<FileRef | undefined> {
  if (bytes) return call.write(fileNameOf(response), bytes);
  const path = join(await call.scratch(), 'answer');
  let isEmpty = true;
  async function* chunks(): AsyncGenerator<Buffer> {
    for await (const chunk of response.chunks(MAX_FILE_BYTES)) {
      isEmpty = false;
      yield chunk;
    }
  }
  await writeFile(path, chunks());
  return isEmpty ? undefined : call.write(fileNameOf(response), { path });
}

function fileNameOf(response: HttpResponse): string {
  // Node gives each byte of a header as one character.
  const disposition = Buffer.from(response.headers['content-disposition'] ?? '', 'latin1').toString();
  const [, given = ''] =
    /filename\*=utf-8'[^']*'([^;]+)/i.exec(disposition) ??
    /filename="([^"]+)"/i.exec(disposition) ??
    /filename=([^;]+)/i.exec(disposition) ??
    /([^/]+\.\w{1,8})$/.exec(response.url.pathname) ??
    [];
  const name = percentDecoded(given).replace(/^.*[/\\]|\p{C}/gsu, '');
  return name.slice(-120).replace(/^[.\s]+/, '') || `response.${extension(mediaTypeOf(response).essence) || 'bin'}`;
}
