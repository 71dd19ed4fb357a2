import { OCR_PACKAGES } from '../ocr/limits.ts';

export const MAX_DOCUMENT_MB = 50;
/** Of a text file, a page of HTML, or the XML inside a Word or PowerPoint file. Parsed, it takes some 50 times that. */
export const MAX_MARKUP_MB = 20;
export const MAX_PDF_PAGES = 1000;
/** OCR takes a few seconds a page. */
export const MAX_SCANNED_PAGES = 40;

export const DOCUMENT_EXTENSIONS = ['docx', 'pptx', 'pdf', 'html', 'htm', 'md', 'markdown', 'txt', 'text'];

/** What `html.ts` loads, for a skill's `packages`. */
export const HTML_PACKAGES = [
  'htmlparser2',
  'hast-util-from-html',
  'hast-util-to-mdast',
  'mdast-util-to-markdown',
  'mdast-util-gfm',
];
/** What `pdf-file.ts` loads. */
export const PDF_PACKAGES = ['pdfjs-dist', '@napi-rs/canvas'];
/** What `read-document.ts` loads. */
export const DOCUMENT_PACKAGES = [...HTML_PACKAGES, ...PDF_PACKAGES, ...OCR_PACKAGES, 'mammoth', 'yauzl', 'fflate'];
