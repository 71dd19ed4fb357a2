import { ALLOWED_PRIVATE_HOSTS, codeForStatus, isText, mediaTypeOf, parseWebUrl, sendGuarded } from 'skillhand/http';
import { type Call, listIn, SkillError } from 'skillhand/skill';
import { responseText } from './response-text.ts';

const MAX_PAGE_BYTES = 5_000_000;

/** What surrounds a page's content, by the names that pages give it. */
export const SURROUNDINGS = [
  ...['script', 'style', 'noscript', 'template', 'svg', 'img', 'nav', 'footer', '[hidden]', 'dialog'],
  ...['navigation', 'banner', 'contentinfo', 'dialog', 'alertdialog'].map((role) => `[role=${role}]`),
];

export interface Page {
  /** After any redirects. */
  url: URL;
  source: string;
  isHtml: boolean;
}

export async function fetchPage(
  address: string,
  encoding: string | undefined,
  call: Call,
  signal = call.signal,
): Promise<Page> {
  const headers = { accept: 'text/html, text/*;q=0.9, */*;q=0.1' };
  const request = { url: parseWebUrl(address), method: 'GET', headers, writes: false, signal };
  const response = await sendGuarded(request, listIn(call.setting(ALLOWED_PRIVATE_HOSTS)));
  try {
    const { status, url } = response;
    if (status >= 300) throw new SkillError(codeForStatus(status), `${url.host} answered ${status} for that page.`);
    const type = mediaTypeOf(response);
    if (!isText(type)) {
      throw new SkillError(415, `That address holds ${type.essence}, not a page. Download it with web.http_request.`);
    }
    return {
      url,
      source: await responseText(await response.read(MAX_PAGE_BYTES), response, call, encoding),
      isHtml: type.subtype.includes('html'),
    };
  } finally {
    response.discard();
  }
}
