/** A PDF has no struck-out text, only lines that happen to cross it. Read as ordinary, an old price would pass for the new. */

import type { PageViewport, PDFPageProxy } from 'pdfjs-dist';
import { drawingOf, type Rule } from './pdf-drawing.ts';

/** Unicode's long stroke, which shows over the character before it wherever plain text does. */
const STROKE = '\u0336';
const STRUCK = /(?:&\w+;|[^\s>])\u0336(?:\s*(?:&\w+;|[^\s>])\u0336)*/gu;
const USUAL_WIDTH_EMS = 0.5;
/** A line that is mostly not over text, such as a chart's grid, only passes behind it. */
const MIN_SHARE_OVER_TEXT = 0.75;

interface Written {
  text: string;
  x: number;
  y: number;
  width: number;
  size: number;
  font: string;
}

interface Letter {
  character: string;
  left: number;
  right: number;
}

/** Puts a stroke on each character that a line strikes out. */
export async function markStruck(pieces: Written[], page: PDFPageProxy, viewport: PageViewport): Promise<void> {
  if (pieces.length === 0) return;
  const { rules, widths } = await drawingOf(page, viewport);
  const lettered = new Map<Written, Letter[]>();
  const struck = new Set<Letter>();
  const byHeight = rowsByHeight(pieces);
  for (const rule of rules) {
    const crossed = (byHeight.get(Math.round(rule.y)) ?? []).flatMap((piece) => {
      if (!crosses(rule, piece)) return [];
      const letters = lettered.get(piece) ?? lettersOf(piece, widths.get(piece.font));
      lettered.set(piece, letters);
      return letters.filter(({ left, right }) => rule.left < (left + right) / 2 && (left + right) / 2 < rule.right);
    });
    const covered = crossed.reduce((sum, { left, right }) => sum + right - left, 0);
    if (covered > MIN_SHARE_OVER_TEXT * (rule.right - rule.left)) for (const letter of crossed) struck.add(letter);
  }
  const shown = (letter: Letter): string =>
    struck.has(letter) && letter.character.trim() ? letter.character + STROKE : letter.character;
  for (const [piece, letters] of lettered) piece.text = letters.map(shown).join('');
}

export function struckAsHtml(html: string): string {
  return html.replace(STRUCK, (run) => `<del>${run.replaceAll(STROKE, '')}</del>`);
}

/** The pieces that a line could strike at each whole point from the top, so that a page of many lines stays quick. */
function rowsByHeight(pieces: Written[]): Map<number, Written[]> {
  const rows = new Map<number, Written[]>();
  for (const piece of pieces) {
    for (let rise = 0; rise <= Math.min(piece.size, 100); rise++) {
      const y = Math.round(piece.y) - rise;
      if (!rows.get(y)?.push(piece)) rows.set(y, [piece]);
    }
  }
  return rows;
}

function crosses(rule: Rule, { x, y, width, size }: Written): boolean {
  const riseEms = (y - rule.y) / size;
  return riseEms > 0.15 && riseEms < 0.55 && rule.left < x + width && x < rule.right;
}

/** The room that the characters leave goes to the spaces, as in justified text, or else to all alike. */
function lettersOf({ text, x, width, size }: Written, widths?: Map<string, number>): Letter[] {
  const characters = [...text];
  const own = (character: string): number =>
    character === ' ' ? 0 : (widths?.get(character) ?? USUAL_WIDTH_EMS) * size;
  const room = width - characters.reduce((sum, character) => sum + own(character), 0);
  const spaces = characters.filter((character) => character === ' ').length;
  let right = x;
  return characters.map((character) => {
    const left = right;
    right += own(character) + (spaces === 0 ? room / characters.length : character === ' ' ? room / spaces : 0);
    return { character, left, right };
  });
}
