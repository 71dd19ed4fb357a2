import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import sniffEncoding from 'html-encoding-sniffer';
import { type HttpResponse, mediaTypeOf } from 'skillhand/http';
import type { Call } from 'skillhand/skill';

/** What is shown and passed on inline. The whole of a longer text is returned as a file. */
export const MAX_TEXT_LENGTH = 100_000;

/** Believes what a browser would: a byte order mark, the header, or a page's `<meta>`. Other text is read like a file. */
export async function responseText(
  bytes: Buffer,
  response: HttpResponse,
  call: Call,
  encoding?: string,
): Promise<string> {
  const type = mediaTypeOf(response);
  const stated = sniffEncoding(bytes, {
    transportLayerEncodingLabel: type.params.get('charset') ?? undefined,
    defaultEncoding: type.subtype.endsWith('json') ? 'UTF-8' : '',
  });
  if (stated && !encoding) return legacyHookDecode(bytes, stated);
  return call.readText(bytes, { name: `the answer from ${response.url.host}`, encoding });
}
