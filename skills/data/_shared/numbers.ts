import Big from 'big.js';
import { BLANKS, shown, TYPED } from './source.ts';

/** A cell's value under each decimal mark that fits it, as plain decimal digits. */
export interface NumberReading {
  point?: string;
  comma?: string;
  unit?: string;
}

/** Leading zeros, more digits than a float holds, or a phone number. */
const IDENTIFIER = /^(?:0\d+|\d{16,}|\+\d{8,})$/;
const CURRENCY = '[A-Z]{0,2}\\p{Sc}|USD|EUR|GBP|CNY|RMB|JPY|CHF|CAD|AUD|INR|HKD';
const MEASURE = '%|元|万元|件|个|kr|zł|kg|mg|g|lbs?|km|cm|mm|m|ml|L|pcs|ms|s|min|h|[KMGT]B|kWh|°[CF]';
const DRESSED = new RegExp(
  `^(?<sign>[-+]?)\\s?(?<before>${CURRENCY})?\\s?(?<innerSign>-?)(?<digits>[\\d.,](?:[\\d.,'’ ]*\\d)?)` +
    `(?<exponent>[eE](?:[-+]\\d{1,3}|\\d{1,2}))?(?:\\s?(?:万(?!元)|亿))?` +
    `(?<trailingSign>-?)\\s?(?<after>${CURRENCY}|${MEASURE})?(?<lastSign>-?)$`,
  'u',
);
/** Holds for every number that `readNumber` takes, and for little else. */
export const NUMBER_LIKE = new RegExp(
  `^(?:[^a-z\\d]|${CURRENCY}){0,5}[\\d０-９][-+\\d０-９${BLANKS}.,．，'’e]{0,60}\\D{0,6}$`,
  'iu',
);
const UNIT = new RegExp(`^(?:${CURRENCY}|${MEASURE}|[(\\[].*[)\\]])$`, 'u');
const WITH_POINT = /^(0|[1-9]\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.(\d+))?$/;
const WITH_COMMA = /^(0|[1-9]\d*|[1-9]\d{0,2}(?:[.'’ ]\d{3})+)?(?:,(\d+))?$/;
/** The Chinese words for large numbers, as powers of ten. */
const POWERS: Record<string, number> = { 万: 4, 亿: 8 };
const MAX_NUMBER_LENGTH = 60;

export function isIdentifier(text: string): boolean {
  return IDENTIFIER.test(text);
}

/** 4 for 1.2万. In 万元 it is part of the unit. */
export function powerOf(text: string): number | undefined {
  return POWERS[/万(?!元)|亿/.exec(text)?.[0] ?? ''];
}

export function isUnit(text: string): boolean {
  return UNIT.test(text);
}

/** Numbers dressed like the first of a sample. Their `start`, length and first marks say all about how they read. */
export function usualNumbers(sample: string[]): { pattern: RegExp; start: number } | undefined {
  const [, before = '', after] = /^-?(\D*)\d.*?(\D*)$/.exec(sample.find((text) => readNumber(text)) ?? '') ?? [];
  if (after === undefined) return undefined;
  const [mark, group] = sample.some((text) => /,\d\d?\D*$/.test(text)) ? [',', '.'] : ['.', ','];
  const [prefix, suffix] = [before, after].map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  const digits = `(?:0|[1-9]\\d{0,19}|[1-9]\\d{0,2}(?:[${group}]\\d{3}){1,6})(?:[${mark}]\\d{1,20})?`;
  return { pattern: new RegExp(`^-?${prefix}${digits}${suffix}$`), start: before.length + 2 };
}

export function readNumber(cell: string): NumberReading | undefined {
  if (cell.length > MAX_NUMBER_LENGTH || !/[\d０-９]/.test(cell)) return undefined;
  const reading = readDressed(shown(cell));
  return reading && cell.endsWith(TYPED) ? { ...reading, comma: reading.point } : reading;
}

/** Reads signs, accountants' brackets, currencies, units, separators and full-width digits. */
function readDressed(cell: string): NumberReading | undefined {
  const text = cell.normalize('NFKC').replace(/[−–]/g, '-');
  const inBrackets = /^\((.+)\)$/.exec(text.replace(/^(\p{Sc})\s*\(/u, '($1'))?.[1];
  const parts = DRESSED.exec(inBrackets ?? text)?.groups;
  if (!parts?.digits) return undefined;
  const { digits, exponent } = parts;
  const isNegative =
    inBrackets !== undefined || [parts.sign, parts.innerSign, parts.trailingSign, parts.lastSign].includes('-');

  const under = (notation: RegExp): string | undefined => {
    const match = notation.exec(digits);
    if (!match) return undefined;
    const [, whole = '0', fraction] = match;
    const plain = `${isNegative ? '-' : ''}${whole.replace(/\D/g, '')}${fraction ? `.${fraction}` : ''}`;
    const power = powerOf(text);
    if (power)
      return exponent ? undefined : new Big(`${plain}e${power}`).toFixed(Math.max(0, (fraction?.length ?? 0) - power));
    if (!exponent) return plain;
    // Nobody groups the thousands of a number with an exponent.
    if (/\D/.test(whole) || !Number.isFinite(Number(plain + exponent))) return undefined;
    return new Big(plain + exponent).toFixed(Math.max(0, (fraction?.length ?? 0) - Number(exponent.slice(1))));
  };
  const reading = { point: under(WITH_POINT), comma: under(WITH_COMMA), unit: parts.before ?? parts.after };
  return (reading.point ?? reading.comma) ? reading : undefined;
}
