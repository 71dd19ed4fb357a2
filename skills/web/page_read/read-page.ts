import { convert, type HtmlToTextOptions } from 'html-to-text';
import { type Call, type Done, type FileRef, SkillError } from 'skillhand/skill';
import { ALLOWED_PRIVATE_HOSTS } from '../../_shared/address-guard.ts';
import { codeForStatus, parseWebUrl, sendGuarded } from '../../_shared/guarded-http.ts';
import { isText, mediaTypeOf } from '../../_shared/http-download.ts';
import type { HttpResponse } from '../../_shared/http-exchange.ts';
import { listIn } from '../../_shared/settings.ts';
import { counted, excerpt } from '../../_shared/wording.ts';
import { decodeText, MAX_TEXT_LENGTH } from '../_shared/response-text.ts';

const MAX_PAGE_BYTES = 5_000_000;
const NOT_CONTENT = ['title', 'script', 'style', 'noscript', 'template', 'svg', 'img', 'nav', 'footer', '[hidden]'];
const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'];

const LAYOUT: HtmlToTextOptions = { wordwrap: false, limits: { maxDepth: 500, ellipsis: '[nested too deeply]' } };
const TITLE: HtmlToTextOptions = {
  ...LAYOUT,
  limits: { ...LAYOUT.limits, maxBaseElements: 1 },
  baseElements: { selectors: ['title'], returnDomByDefault: false },
};
const CONTENT: HtmlToTextOptions = {
  ...LAYOUT,
  baseElements: { selectors: ['main'], returnDomByDefault: true },
  selectors: [
    ...NOT_CONTENT.map((selector) => ({ selector, format: 'skip' })),
    ...HEADINGS.map((selector) => ({ selector, options: { uppercase: false, leadingLineBreaks: 2 } })),
    { selector: 'a', options: { ignoreHref: true } },
    { selector: 'table', format: 'dataTable', options: { uppercaseHeaderCells: false, maxColumnWidth: 200 } },
  ],
};

interface Page {
  url: string;
  title: string;
  text: string;
  file?: FileRef;
}

export async function readPage(address: string, call: Call): Promise<Done<Page>> {
  const headers = { accept: 'text/html, text/*;q=0.9, */*;q=0.1' };
  const request = { url: parseWebUrl(address), method: 'GET', headers, writes: false, signal: call.signal };
  const response = await sendGuarded(request, listIn(call.setting(ALLOWED_PRIVATE_HOSTS)));
  const { title, text } = await contentOf(response).finally(response.discard);
  if (text === '') throw new SkillError(422, 'The page has no text. It may need JavaScript or a login.');

  const page = { url: response.url.href, title: title || response.url.host, text };
  const message = `Read "${page.title}" (${counted(text.length, 'character')}).`;
  if (text.length <= MAX_TEXT_LENGTH) return { message, data: page };
  return {
    message: `${message} The start is shown, and the whole text is in page.txt.`,
    data: { ...page, text: text.slice(0, MAX_TEXT_LENGTH), file: await call.write('page.txt', text) },
  };
}

async function contentOf(response: HttpResponse): Promise<{ title: string; text: string }> {
  const { status, url } = response;
  if (status >= 300) throw new SkillError(codeForStatus(status), `${url.host} answered ${status} for that page.`);
  const type = mediaTypeOf(response);
  if (!isText(type)) {
    throw new SkillError(415, `That address holds ${type.essence}, not a page. Download it with web.http_request.`);
  }
  const source = decodeText(await response.read(MAX_PAGE_BYTES), type);
  if (!type.subtype.includes('html')) return { title: '', text: source.trim() };
  return { title: excerpt(convert(source, TITLE)), text: convert(source, CONTENT).trim() };
}
