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
  const isOneWord = wordsOf(text).length === 1;
  return nearMiss(text, names, ({ kind, at, length }) => {
    // First letters and short words tell parameters apart: xlabel and ylabel, user_id and user_ip, date and data.
    if (at === 0 || (isOneWord && length < 5)) return false;
    return length >= (kind === 'replaced' ? 4 : 3);
  });
}

/**
 * The one option that a value stands for. This is much narrower than for names, since many values are one letter from
 * another: Iran and Iraq, Gambia and Zambia, Iceland and Ireland, http and https.
 */
export function nearOption(text: string, options: string[]): string | undefined {
  const option = nearMiss(text, options, ({ kind, at, length }) => {
    if (kind === 'replaced') return length >= 7 && at > 1 && at < length - 1;
    return at > 0 && length >= (at === length ? 5 : 4);
  });
  return option !== undefined && unitLetters(option) === unitLetters(text) ? option : undefined;
}

/** In a unit, case tells a minute from a month, milli from mega, and a bit from a byte. */
function unitLetters(text: string): string {
  const unit = /^\d*([a-z]{1,2})$/i.exec(text.trim())?.[1] ?? '';
  return unit.match(/^m|b$/gi)?.join('') ?? '';
}

function nearMiss(text: string, options: string[], isTypo: (slip: Slip) => boolean): string | undefined {
  const words = wordsOf(text);
  const respelled = options.filter((option) => wordsOf(option).join('') === words.join(''));
  if (respelled.length > 0) return respelled.length === 1 ? respelled[0] : undefined;

  // Any option that is one letter away is a rival, even if it could not be chosen itself.
  const near = options.flatMap((option) => {
    const slip = slipBetween(words, wordsOf(option));
    return slip ? [{ option, slip }] : [];
  });
  const [only] = near;
  if (!only || near.length > 1) return undefined;
  const isKeystroke = only.slip.kind === 'swapped' || only.slip.kind === 'doubled';
  return (isKeystroke && only.slip.length >= 4) || isTypo(only.slip) ? only.option : undefined;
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
