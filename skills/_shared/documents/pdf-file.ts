import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { getDocument, type PDFDocumentProxy, type PDFPageProxy, Util } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { SkillError } from 'skillhand/skill';
import { inScript } from '../scripts.ts';
import { withFormValues } from './pdf-form.ts';
import { markStruck } from './pdf-strikes.ts';

const PACKAGE = dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'));
const MAX_PICTURE_PIXELS = 150e6;
const OPTIONS = {
  // Many Chinese PDFs name a standard character map in place of embedding one. Without it their text is lost.
  cMapUrl: join(PACKAGE, 'cmaps/'),
  // The decoders of JBIG2 and JPEG 2000, in which scanners save pages.
  wasmUrl: join(PACKAGE, 'wasm/'),
  isEvalSupported: false,
  verbosity: 0,
};
/** Some fonts map common Chinese characters to look-alike radicals, which no search would match. */
const LOOK_ALIKES = /[\u2e80-\u2fdf\ufb00-\ufb06]/g;

/** Text on a page as it is shown: `y` is its baseline, from the top, and `size` that of its font. */
export interface Piece {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
}

/** Listing what a page draws decodes its pictures, which is slow, so they are left out unless asked for. */
export async function withPdf<T>(
  { bytes, name, pictures }: { bytes: Buffer; name: string; pictures?: boolean },
  use: (pdf: PDFDocumentProxy) => Promise<T>,
): Promise<T> {
  const maxImageSize = pictures ? MAX_PICTURE_PIXELS : 0;
  const loading = getDocument({ data: new Uint8Array(bytes), maxImageSize, ...OPTIONS });
  try {
    return await use(await loading.promise);
  } catch (cause) {
    // The library's own errors, and only they, are named so.
    if (!(cause instanceof Error && cause.name.endsWith('Exception'))) throw cause;
    if (cause.name === 'PasswordException') {
      throw new SkillError(422, `${name} is locked with a password. Send a copy without one.`, { cause });
    }
    throw new SkillError(400, `${name} is damaged or is not a PDF. Export it again.`, { cause });
  } finally {
    await loading.destroy();
  }
}

/** A page's text in the order in which it was written, with the values of its form fields. */
export async function piecesOf(page: PDFPageProxy): Promise<Piece[]> {
  const viewport = page.getViewport({ scale: 1 });
  const { items } = await page.getTextContent();
  const pieces = items.flatMap((item) => {
    if (!('str' in item) || item.str.trim() === '') return [];
    const [, , skew = 0, height = 0, x = 0, y = 0] = Util.transform(viewport.transform, item.transform);
    return [{ text: item.str, x, y, width: item.width, size: Math.hypot(skew, height), font: item.fontName }];
  });
  await markStruck(pieces, page, viewport);
  for (const piece of pieces) piece.text = piece.text.replace(LOOK_ALIKES, (character) => character.normalize('NFKC'));
  for (const [at, piece] of pieces.entries()) ontoLine(piece, pieces[at - 1]);
  return withFormValues(pieces, await page.getAnnotations(), viewport);
}

/** Small text that touches the piece before it, a little above or below, belongs to that line as a script. */
function ontoLine(piece: Piece, before: Piece | undefined): void {
  if (!before || piece.size > 0.9 * before.size) return;
  const [gapEms, riseEms] = [(piece.x - before.x - before.width) / before.size, (before.y - piece.y) / before.size];
  if (Math.abs(gapEms) > 0.3 || Math.abs(riseEms) < 0.07 || Math.abs(riseEms) > 0.7) return;
  Object.assign(piece, { text: inScript(piece.text, riseEms > 0 ? 'sup' : 'sub'), y: before.y, size: before.size });
}
