import { openVocabulary, type Vocabulary } from './vocabulary.ts';

/** The vocabulary spells each byte as a character: its own if that is visible, or else the next free one from 256. */
const SPELLING = ((): string[] => {
  let free = 256;
  const isVisible = (byte: number): boolean => (byte > 32 && byte < 127) || (byte > 160 && byte !== 173);
  return Array.from({ length: 256 }, (_, byte) => String.fromCharCode(isVisible(byte) ? byte : free++));
})();

/**
 * Byte-pair encoding, for a vocabulary whose ids are also the order of its merges. So the file's list of merges, most of
 * its 25 MB, is not needed. A special token's name is text like any other.
 */
export function openTokenizer(path: string): (text: string, most: number) => number[] {
  const { wordPattern, idOf } = openVocabulary(path);
  const words = new RegExp(withoutModifiers(wordPattern), 'gu');

  return (text, most) => {
    const ids: number[] = [];
    for (const [word] of text.matchAll(words)) {
      if (ids.length >= most) break;
      const letters = Array.from(Buffer.from(word), (byte) => SPELLING[byte] as string);
      const whole = idOf(letters.join(''));
      ids.push(...(whole < Infinity ? [whole] : merged(letters, idOf)));
    }
    return ids.slice(0, most);
  };
}

/** Joins the two neighbours that make the lowest id, for as long as any make one. */
function merged(parts: string[], idOf: Vocabulary['idOf']): number[] {
  const idAt = (place: number): number =>
    place + 1 < parts.length ? idOf(`${parts[place]}${parts[place + 1]}`) : Infinity;
  const pairs = parts.map((_, place) => idAt(place));
  for (let lowest = Math.min(...pairs); lowest < Infinity; lowest = Math.min(...pairs)) {
    const place = pairs.indexOf(lowest);
    parts.splice(place, 2, `${parts[place]}${parts[place + 1]}`);
    pairs.splice(place, 2, idAt(place));
    if (place > 0) pairs[place - 1] = idAt(place - 1);
  }
  // The vocabulary lacks a few bytes, such as NUL.
  return parts.map(idOf).filter(Number.isFinite);
}

/** Node 20 does not know `(?i:...)`. */
function withoutModifiers(pattern: string): string {
  const eitherCase = (letter: string): string => `[${letter}${letter.toUpperCase()}]`;
  return pattern.replace(/\(\?i:(.*?)\)/g, (_, group: string) => `(?:${group.replace(/[a-z]/g, eitherCase)})`);
}
