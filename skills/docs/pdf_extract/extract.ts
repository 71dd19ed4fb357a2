import { type Call, type FileRef, SkillError } from 'skillhand/skill';
import { MAX_DOCUMENT_MB } from '../../_shared/documents/limits.ts';
import { type PageRange, pageNumbers } from '../../_shared/documents/page-range.ts';
import { piecesOf, withPdf } from '../../_shared/documents/pdf-file.ts';
import { runsOf } from '../../_shared/documents/pdf-rows.ts';

interface PdfText {
  pageCount: number;
  pages: string[];
  /** The numbers of pages that have no text, such as scans. */
  blank: number[];
}

export async function extractText(file: FileRef, call: Call, range: PageRange): Promise<PdfText> {
  const { name, size } = file;
  if (size > MAX_DOCUMENT_MB * 2 ** 20) {
    throw new SkillError(413, `${name} is over the limit of ${MAX_DOCUMENT_MB} MB. Split it into parts.`);
  }
  return withPdf({ bytes: await call.read(file), name }, async (pdf) => {
    const pages: string[] = [];
    const blank: number[] = [];
    for (const number of pageNumbers(name, pdf.numPages, range)) {
      call.signal.throwIfAborted();
      const page = await pdf.getPage(number);
      const lines = runsOf(await piecesOf(page), Number.POSITIVE_INFINITY);
      page.cleanup();
      if (lines.length > 0) pages.push(lines.map(({ text }) => text).join('\n'));
      else blank.push(number);
    }
    if (pages.length === 0) {
      const fix = 'docs.document_read reads it by OCR.';
      throw new SkillError(422, `${name} has no text on those pages, so it is probably scanned. ${fix}`);
    }
    return { pageCount: pdf.numPages, pages, blank };
  });
}
