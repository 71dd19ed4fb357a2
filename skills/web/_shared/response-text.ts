import type { MIMEType } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';

/** What is shown and passed on inline. The whole of a longer text is returned as a file. */
export const MAX_TEXT_LENGTH = 100_000;

/** Decodes as a browser would: by byte order mark, then header, then an HTML page's own `<meta>`. */
export function decodeText(bytes: Buffer, type: MIMEType): string {
  const transportLayerEncodingLabel = type.params.get('charset') ?? undefined;
  return legacyHookDecode(bytes, sniffEncoding(bytes, { transportLayerEncodingLabel, defaultEncoding: 'UTF-8' }));
}
