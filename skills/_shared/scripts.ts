const PLAIN = '0123456789+-−';
const SCRIPTS = { sup: '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻', sub: '₀₁₂₃₄₅₆₇₈₉₊₋₋' };

/** Raised or lowered digits in characters of their own, so that 10³ never reads as 103. "st" and "[1]" need none. */
export function inScript(text: string, script: keyof typeof SCRIPTS): string {
  if (!/^[-+−]?\d/.test(text)) return text;
  return text.replace(/[-+−\d]/g, (character) => SCRIPTS[script].charAt(PLAIN.indexOf(character)));
}
