import { randomUUID } from 'node:crypto';
import { openAsBlob } from 'node:fs';
import { lookup } from 'mime-types';
import type { Call } from '../define-skill.ts';
import type { FileRef } from '../protocol.ts';

/** A blob knows its type and length, and streams from disk, so memory does not grow with the file. */
export async function fileBody(file: FileRef, call: Call): Promise<Blob> {
  return openAsBlob(await call.download(file), { type: lookup(file.name) || 'application/octet-stream' });
}

/** `FormData` would be sent without a length, which many servers refuse. */
export async function multipartBody(fields: [string, string | FileRef][], call: Call): Promise<Blob> {
  const boundary = randomUUID();
  const parts: (string | Blob)[] = [];
  for (const [name, value] of fields) {
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`);
    if (typeof value === 'string') parts.push('\r\n\r\n', value, '\r\n');
    else {
      const content = await fileBody(value, call);
      parts.push(`; filename=${quoted(value.name)}\r\nContent-Type: ${content.type}\r\n\r\n`, content, '\r\n');
    }
  }
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}

/** The given headers may name a body's type, except a multipart body's, which holds its boundary. */
export function withBodyHeaders(headers: Record<string, string>, body: Blob): Record<string, string> {
  const type = body.type.startsWith('multipart/') ? body.type : (headers['content-type'] ?? body.type);
  return { ...headers, 'content-type': type, 'content-length': String(body.size) };
}

/** As browsers escape it. */
function quoted(name: string): string {
  return `"${name.replace(/["\r\n\\]/g, encodeURIComponent)}"`;
}
