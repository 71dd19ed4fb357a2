import { convert, type FormatCallback, type HtmlToTextOptions } from 'html-to-text';
import { type Call, counted, type Done, excerpt, type FileRef, SkillError } from 'skillhand/skill';
import { inScript } from '../../_shared/scripts.ts';
import { fetchPage, SURROUNDINGS } from '../_shared/fetch-page.ts';
import { MAX_TEXT_LENGTH } from '../_shared/response-text.ts';
import { articleOf } from './article.ts';

const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'];

const script: FormatCallback = (element, walk, builder) => {
  builder.pushWordTransform((word) => inScript(word, element.name === 'sup' ? 'sup' : 'sub'));
  walk(element.children, builder);
  builder.popWordTransform();
};

const LAYOUT: HtmlToTextOptions = { wordwrap: false, limits: { maxDepth: 500, ellipsis: '[nested too deeply]' } };
const TITLE: HtmlToTextOptions = {
  ...LAYOUT,
  limits: { ...LAYOUT.limits, maxBaseElements: 1 },
  baseElements: { selectors: ['title'], returnDomByDefault: false },
};
const CONTENT: HtmlToTextOptions = {
  ...LAYOUT,
  baseElements: { selectors: ['main'], returnDomByDefault: true },
  formatters: { script },
  selectors: [
    ...['sup', 'sub'].map((selector) => ({ selector, format: 'script' })),
    ...['title', ...SURROUNDINGS].map((selector) => ({ selector, format: 'skip' })),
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

export async function readPage(
  request: { url: string; whole_page: boolean; encoding?: string },
  call: Call,
): Promise<Done<Page>> {
  const { url, source, isHtml } = await fetchPage(request.url, request.encoding, call);
  const title = isHtml ? excerpt(convert(source, TITLE)) : '';
  const whole = (isHtml ? convert(source, CONTENT) : source).trim();
  const article = isHtml && !request.whole_page ? articleOf(source) : undefined;
  const text = article ? convert(article, CONTENT).trim() : whole;
  if (text === '') throw new SkillError(422, 'The page has no text. It may need JavaScript or a login.');

  const page = { url: url.href, title: title || url.host, text };
  const note = text.length < 0.8 * whole.length ? ' That is its article: set whole_page for the rest.' : '';
  const message = `Read "${page.title}" (${counted(text.length, 'character')}).${note}`;
  if (text.length <= MAX_TEXT_LENGTH) return { message, data: page };
  return {
    message: `${message} The start is shown, and the whole text is in page.txt.`,
    data: { ...page, text: text.slice(0, MAX_TEXT_LENGTH), file: await call.write('page.txt', text) },
  };
}
