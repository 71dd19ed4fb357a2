import { distance } from 'fastest-levenshtein';

/** One letter's difference between two words. */
interface Slip {
  kind: 'swapped' | 'doubled' | 'added or dropped' | 'replaced';
  /** Where the words first differ. */
  at: number;
  /** The length of the shorter word. */
  length: number;
}

/** The one parameter that a name stands for despite its case, separators or a typo. */
export function nearName(text: string, names: string[]): string | undefined {
  const respelled = respellings(text, names);
  if (respelled.length > 0) return respelled.length === 1 ? respelled[0] : undefined;

  // Any name that is one letter away is a rival, even if it could not be chosen itself.
  const words = wordsOf(text);
  const [only, rival] = names.flatMap((name) => {
    const slip = slipBetween(words, wordsOf(name));
    return slip ? [{ name, slip }] : [];
  });
  return only && !rival && isTypo(only.slip, words.length === 1) ? only.name : undefined;
}

/** The one option that a value spells, despite its case and separators. A letter more or less may be another word. */
export function nearOption(text: string, options: string[]): string | undefined {
  const [option, rival] = respellings(text, options);
  return option !== undefined && rival === undefined && unitLetters(option) === unitLetters(text) ? option : undefined;
}

function respellings(text: string, options: string[]): string[] {
  const letters = wordsOf(text).join('');
  return options.filter((option) => wordsOf(option).join('') === letters);
}

function isTypo({ kind, at, length }: Slip, isOneWord: boolean): boolean {
  if ((kind === 'swapped' || kind === 'doubled') && length >= 4) return true;
  // First letters and short words tell parameters apart: xlabel and ylabel, user_id and user_ip, date and data.
  if (at === 0 || (isOneWord && length < 5)) return false;
  return length >= (kind === 'replaced' ? 4 : 3);
}

/** In a unit, case tells a minute from a month, milli from mega, and a bit from a byte. */
function unitLetters(text: string): string {
  const unit = /^\d*([a-z]{1,2})$/i.exec(text.trim())?.[1] ?? '';
  return unit.match(/^m|b$/gi)?.join('') ?? '';
}

/** A dash counts as a separator only beside a letter and inside the text: `1-2`, `-1` and `A-` keep theirs. */
function wordsOf(text: string): string[] {
  return text
    .trim()
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .split(/(?<=\p{L})-(?=[\p{L}\p{N}])|(?<=\p{N})-(?=\p{L})|(?<![\d\s_])[\s_]+|(?<=\d)[\s_]+(?![\d\s_])/u)
    .filter(Boolean);
}

/** Only in one word, and only among Latin letters: a digit or a Chinese character always carries meaning. */
function slipBetween(given: string[], meant: string[]): Slip | undefined {
  const [index, another] = given.flatMap((word, at) => (word === meant[at] ? [] : [at]));
  if (index === undefined || another !== undefined || given.length !== meant.length) return undefined;
  const [short = '', long = ''] = [given[index] ?? '', meant[index] ?? ''].sort((a, b) => a.length - b.length);
  // No word has a letter three times in a row, so here each one counts: XXXL.
  if (/(.)\1\1/.test(short)) return undefined;
  if (short.replace(/[a-z]/g, '') !== long.replace(/[a-z]/g, '')) return undefined;

  const at = long.split('').findIndex((letter, position) => letter !== short[position]);
  const place = { at, length: short.length };
  const swapped = long.slice(0, at) + long.charAt(at + 1) + long.charAt(at) + long.slice(at + 2);
  if (swapped === short) return /^[a-z]{2}/.test(long.slice(at)) ? { kind: 'swapped', ...place } : undefined;
  if (distance(short, long) !== 1) return undefined;
  if (short.length === long.length) return { kind: 'replaced', ...place };
  return { kind: long[at] === long[at - 1] ? 'doubled' : 'added or dropped', ...place };
}
