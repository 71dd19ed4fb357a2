import { counted, defineSkill, file, z } from 'skillhand/skill';
import { MAX_DOCUMENT_MB, MAX_PDF_PAGES, PDF_PACKAGES } from '../../_shared/documents/limits.ts';
import { pageList } from '../../_shared/documents/page-range.ts';
import { MAX_TEXT_MB, withCopyIfLong } from '../_shared/long-text.ts';

/** "Page 3" is both the first page and the last. */
const RANGE = String.raw`(?=(?<first_page>\d+))(?:\d+ ?(?:-|–|to|到|至) ?)?(?<last_page>\d+)`;
const READ = String.raw`\b(?:extract|read|get)(?: (?:the |all the )?text)?(?: (?:of|from|in|on))?`;
const PDF = String.raw`(?:(?:this |the |the attached )?pdf\b|(?!pages? \d)\S.*?\.pdf\b)`;
const PDF_CHINESE = String.raw`(?:这[个份])?\s*(?:pdf|\S+\.pdf)\s*(?:文件)?[的里中]*`;
const PAGES_CHINESE = `(?:第 ?${RANGE} ?页的?)?`;

export default defineSkill({
  version: '1.0.0',
  display_name: 'Extract text from a PDF',
  description: 'Extracts the text of a PDF, or of a range of its pages. Says so when it is scanned or locked.',
  not_for:
    'Scans and tables (docs.document_read), photos (docs.image_ocr), or making a PDF searchable (knowledge.add_document).',
  keywords: ['pdf', 'extract text', 'pages', 'pdf to text', '提取', '文字', '文本', '页'],
  patterns: [
    String.raw`${READ} pages? ${RANGE}(?<!from page \d+)(?: (?:of|from|in) ${PDF})?`,
    String.raw`${READ} (?!\S*/)${PDF}(?:,? pages? ${RANGE})?`,
    String.raw`(?:提取|读取)\s*${PDF_CHINESE}\s*${PAGES_CHINESE}(?:文字|文本)?`,
  ],
  examples: [
    'extract the text from this PDF',
    'read pages 2-4 of this pdf',
    '提取这个 PDF 的文字',
    '读取 PDF 第 2 到 4 页',
  ],
  limits: `${MAX_DOCUMENT_MB} MB, ${MAX_PDF_PAGES} pages and ${MAX_TEXT_MB} MB of text a call. No OCR; tables come out as lines.`,
  input: z.object({
    pdf: file('The PDF to read.', ['pdf']),
    first_page: z.int().min(1).optional().describe('Default: 1.'),
    last_page: z.int().min(1).optional().describe('Default: the last.'),
  }),
  output: z.object({
    text: z.string().describe('The text, with a blank line between pages.'),
    pages: z.int().describe('How many pages the PDF has.'),
    pages_without_text: z.array(z.int()),
    file: file('The same text as a file, when it is long.').optional(),
  }),
  aliases: { pdf: ['file', 'document'], first_page: ['from', 'start_page'], last_page: ['to', 'end_page'] },
  effect: 'none',
  timeout_ms: 120_000,
  memory_mb: 1024,
  max_files: 1,
  packages: PDF_PACKAGES,
  warm: () => import('./extract.ts'),
  async run({ pdf, first_page: first, last_page: last }, call) {
    const { extractText } = await import('./extract.ts');
    const { pageCount, pages, blank } = await extractText(pdf, call, { first, last });
    const text = await withCopyIfLong(pages.join('\n\n'), `${pdf.name.replace(/\.pdf$/i, '')}.txt`, call);
    const part = pages.length === pageCount ? '' : `${pages.length} of `;
    const note = blank.length > 0 ? ` No text was found on ${pageList(blank)}. docs.document_read reads scans.` : '';
    return {
      message: `Read ${part}${counted(pageCount, 'page')} of ${pdf.name}.${note}`,
      data: { ...text, pages: pageCount, pages_without_text: blank },
    };
  },
});
