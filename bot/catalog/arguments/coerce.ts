import { parseExactly } from '../../exact-json.ts';
import { isRecord } from '../../is-record.ts';
import type { JsonSchema } from '../registry/json-schema.ts';

const NUMBER = /^[+-]?((0|[1-9]\d*)(\.\d+)?|\.\d+)(e[+-]?\d+)?$/i;
/** With one comma, as in `1,500`, it may be a decimal point. */
const GROUPED_NUMBER = /^[+-]?[1-9]\d{0,2}((,\d{3}){2,}(\.\d+)?|,\d{3}\.\d+)$/;
/** As a whole number, `25.000` is twenty-five in English and twenty-five thousand in German. */
const THOUSANDS_POINT = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

export function hasType(value: unknown, type: string): boolean {
  if (type === 'integer') return Number.isInteger(value);
  if (type === 'array') return Array.isArray(value);
  if (type === 'object') return isRecord(value);
  return type === 'null' ? value === null : typeof value === type;
}

/** The same value in another type, or undefined if that would lose or guess anything. */
export function coerce(value: unknown, type: string, schema: JsonSchema): unknown {
  if (type === 'array') return toList(value, schema.items ?? {});
  if (Array.isArray(value)) {
    if (value.length !== 1) return undefined;
    return hasType(value[0], type) ? value[0] : coerce(value[0], type, schema);
  }
  // A fraction has already lost its spelling: version 1.10 arrives as 1.1.
  if (type === 'string') return Number.isSafeInteger(value) || typeof value === 'boolean' ? String(value) : undefined;
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;

  const text = String(value).trim();
  if (type === 'boolean') return BOOLEANS.get(text.toLowerCase());
  if (type === 'integer' && THOUSANDS_POINT.test(text)) return undefined;
  const converted = type === 'object' ? parseJson(text) : toNumber(text);
  return hasType(converted, type) ? converted : undefined;
}

/** Undefined for what is not JSON. A whole number too long to hold exactly becomes text, so an id keeps its digits. */
export function parseJson(text: string): unknown {
  try {
    return parseExactly(text);
  } catch {
    return undefined;
  }
}

function toNumber(text: string): number | undefined {
  const plain = GROUPED_NUMBER.test(text) ? text.replaceAll(',', '') : text;
  if (!NUMBER.test(plain)) return undefined;
  const number = Number(plain);
  const isLongInteger = /^[+-]?\d+$/.test(plain) && !Number.isSafeInteger(number);
  const isExact = Number.isFinite(number) && digitsOf(String(number)) === digitsOf(plain);
  return isExact && !isLongInteger ? number : undefined;
}

function digitsOf(number: string): string {
  const digits = number.replace(/e.*/i, '').replace(/\D/g, '');
  return /[1-9](\d*[1-9])?/.exec(digits)?.[0] ?? '';
}

function toList(value: unknown, items: JsonSchema): unknown[] | undefined {
  if (typeof value !== 'string') return [value];
  const text = value.trim();
  if (/^[[{]/.test(text)) {
    const parsed = parseJson(text);
    if (Array.isArray(parsed)) return parsed;
    return text.startsWith('{') ? [value] : undefined;
  }
  const links = text.split(text.includes('?') ? /,?\s+/ : /,?\s+|,(?=https?:)/);
  if (links.length > 1 && links.every((link) => /^https?:\/\//.test(link))) return links;
  if (!text.includes(',') || items.enum?.includes(text)) return [value];
  const parts = text.split(',').map((part) => part.trim());
  return parts.every(Boolean) && commasSeparate(text, items) ? parts : undefined;
}

/** A comma may also be part of one item: `Paris, France`, `1,5`, `$1,500`, `sum(a,b)` or a URL. */
function commasSeparate(text: string, items: JsonSchema): boolean {
  if (items.enum || items.format === 'email' || items.format === 'file') return true;
  if (/^[+-]?\d{1,3}(,\d{3})+(\.\d+)?$/.test(text)) return false;
  // Where some commas have a space after them, those between digits are of another kind.
  if (/\d,\d/.test(text) && /,\s/.test(text)) return false;
  if (items.type === 'integer') return true;
  if (/^[+-]?\d+,\d+$/.test(text)) return false;
  return items.type === 'number' || !/[\s"'()[\]{}]|:\/\/|\d,\d{3}(?!\d)/.test(text);
}
