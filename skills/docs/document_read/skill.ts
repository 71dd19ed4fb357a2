import { parse } from 'node:path';
import { counted, defineSkill, file, z } from 'skillhand/skill';
import {
  DOCUMENT_EXTENSIONS,
  DOCUMENT_PACKAGES,
  MAX_DOCUMENT_MB,
  MAX_MARKUP_MB,
  MAX_PDF_PAGES,
  MAX_SCANNED_PAGES,
} from '../../_shared/documents/limits.ts';
import { MAX_TEXT_MB, withCopyIfLong } from '../_shared/long-text.ts';

/** Read as they are. */
const PLAIN_EXTENSIONS =
  'log yaml yml toml ini conf cfg xml sql sh py js jsx ts tsx java kt go rs rb php c h cpp cs swift css tf diff patch rst eml'.split(
    ' ',
  );

export default defineSkill({
  version: '1.0.0',
  display_name: 'Read a document',
  description:
    'Reads a Word, PowerPoint, PDF or HTML file as Markdown, with its tables and form values, and scanned pages by OCR. Use before reviewing, summarising or translating a document.',
  not_for: 'Spreadsheets, screenshots (docs.image_ocr), or making a document searchable (knowledge.add_document).',
  keywords: [
    ...['document', 'word', 'docx', 'powerpoint', 'pptx', 'slides', 'deck', 'scanned pdf', 'contract', 'form'],
    ...['文档', '幻灯片', '合同', '扫描件'],
  ],
  patterns: [
    '^(?:read|open|extract the text (?:from|of)) (?:this|the) (?:(?:word|html) (?:file|doc(?:ument)?)|doc(?:ument|x)?|deck|slides|presentation|powerpoint|pptx|contract|form|scanned pdf)$',
    String.raw`^(?:convert|turn) (?:this|the)(?: \w+){0,2} (?:to|into) markdown$`,
    '^(?:读取|阅读|读一下)这[个份] ?(?:word ?)?(?:文档|幻灯片|ppt|合同|扫描件)$',
  ],
  examples: [
    'read this Word document',
    'what do these slides say?',
    'review this contract',
    'read this scanned PDF',
    'convert this document to Markdown',
    '读取这份文档',
    '这份合同写了什么',
  ],
  limits: `${MAX_DOCUMENT_MB} MB, with ${MAX_MARKUP_MB} MB of markup inside. ${MAX_PDF_PAGES} pages, ${MAX_SCANNED_PAGES} scanned pages and ${MAX_TEXT_MB} MB of text a call. OCR reads printed English and Simplified Chinese. Pictures, and Word's page headers and comments, are left out.`,
  input: z.object({
    document: file('The document to read.', [...DOCUMENT_EXTENSIONS, ...PLAIN_EXTENSIONS]),
    first_page: z.int().min(1).optional().describe('Of a PDF, or the first slide. Default: 1.'),
    last_page: z.int().min(1).optional().describe('Default: the last.'),
    encoding: z.string().optional().describe('Of an HTML or text file, such as gbk. Default: detected.'),
  }),
  output: z.object({
    text: z.string().describe('The document as Markdown.'),
    file: file('The same text as a file, when it is long.').optional(),
  }),
  aliases: { document: ['file', 'pdf', 'doc'], first_page: ['from', 'start_page'], last_page: ['to', 'end_page'] },
  effect: 'none',
  timeout_ms: 300_000,
  memory_mb: 2048,
  max_files: 1,
  packages: DOCUMENT_PACKAGES,
  warm: () => Promise.all([import('../../_shared/documents/pdf.ts'), import('../../_shared/documents/word.ts')]),
  async run({ document, first_page: first, last_page: last, encoding }, call) {
    const { readDocument } = await import('../../_shared/documents/read-document.ts');
    const { markdown, parts, notes } = await readDocument(document, call, { first, last, encoding });
    const [unit] = parts[0]?.place?.split(' ') ?? [];
    const amount = unit ? `${counted(parts.length, unit)} of ` : '';
    return {
      message: [`Read ${amount}${document.name}.`, ...notes].join(' '),
      data: await withCopyIfLong(markdown, `${parse(document.name).name}.md`, call),
    };
  },
});
