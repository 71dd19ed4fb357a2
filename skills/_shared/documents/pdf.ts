import { OPS, type PDFDocumentProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { type Call, counted, SkillError } from 'skillhand/skill';
import { htmlToMarkdown } from './html.ts';
import { MAX_SCANNED_PAGES } from './limits.ts';
import { type PageRange, pageList, pageNumbers } from './page-range.ts';
import { type Piece, piecesOf, withPdf } from './pdf-file.ts';
import { bodySize, pageHtml } from './pdf-layout.ts';
import type { Reading } from './read-document.ts';

/** A scan may carry this much real text, such as a page number or the scanner's stamp. */
const STAMP_CHARACTERS = 100;
const PICTURES: number[] = [OPS.paintImageXObject, OPS.paintImageMaskXObject, OPS.paintInlineImageXObject];

interface Page {
  number: number;
  pieces: Piece[];
}

export async function readPdf(bytes: Buffer, name: string, call: Call, range: PageRange): Promise<Reading> {
  const pages: Page[] = [];
  await withPdf({ bytes, name }, async (pdf) => {
    for (const number of pageNumbers(name, pdf.numPages, range)) {
      call.signal.throwIfAborted();
      const page = await pdf.getPage(number);
      pages.push({ number, pieces: await piecesOf(page) });
      page.cleanup();
    }
  });
  const body = bodySize(pages.flatMap(({ pieces }) => pieces));
  const sparse = pages.filter(({ pieces }) => lengthOf(pieces) < STAMP_CHARACTERS);
  const { recognized, doubtful } =
    sparse.length > 0
      ? await withPdf({ bytes, name, pictures: true }, (pdf) => readScans(pdf, sparse, name, call))
      : { recognized: [] as number[], doubtful: 0 };

  const blank = pages.filter(({ pieces }) => pieces.length === 0).map(({ number }) => number);
  const notes = [
    recognized.length > 0 && `Read ${pageList(recognized)} by OCR, so check names and figures.`,
    doubtful > 0 && `Left out ${counted(doubtful, 'unclear line')}.`,
    blank.length > 0 && `No text was found on ${pageList(blank)}.`,
  ];
  const parts = pages.map(({ number, pieces }) => {
    const html = pageHtml(pieces, recognized.includes(number) ? bodySize(pieces) : body);
    return { place: `page ${number}`, markdown: htmlToMarkdown(html, name) };
  });
  return { parts, notes: notes.filter((note) => note !== false) };
}

/** Adds what OCR finds to those of the pages that are scans. */
async function readScans(
  pdf: PDFDocumentProxy,
  pages: Page[],
  name: string,
  call: Call,
): Promise<{ recognized: number[]; doubtful: number }> {
  const scans: Page[] = [];
  for (const page of pages) {
    call.signal.throwIfAborted();
    if ((await isScan(pdf, page)) && scans.push(page) > MAX_SCANNED_PAGES) {
      throw new SkillError(413, `${name} has over ${MAX_SCANNED_PAGES} scanned pages. Take it in parts.`);
    }
  }

  const recognized: number[] = [];
  let doubtful = 0;
  for (const page of scans) {
    const { scanPage } = await import('./pdf-scan.ts');
    const source = await pdf.getPage(page.number);
    const scan = await scanPage(source, page.pieces, call);
    source.cleanup();
    doubtful += scan.doubtful;
    if (scan.pieces.length === 0) continue;
    const top = scan.pieces[0]?.y ?? 0;
    page.pieces = [
      ...page.pieces.filter(({ y }) => y < top),
      ...scan.pieces,
      ...page.pieces.filter(({ y }) => y >= top),
    ];
    recognized.push(page.number);
  }
  return { recognized, doubtful };
}

async function isScan(pdf: PDFDocumentProxy, { number, pieces }: Page): Promise<boolean> {
  const page = await pdf.getPage(number);
  const { fnArray } = await page.getOperatorList();
  page.cleanup();
  // With no text at all, whatever is drawn may be letters that were turned into outlines.
  return fnArray.some((op) => PICTURES.includes(op) || (pieces.length === 0 && op === OPS.constructPath));
}

function lengthOf(pieces: Piece[]): number {
  return pieces.reduce((sum, { text }) => sum + text.length, 0);
}
