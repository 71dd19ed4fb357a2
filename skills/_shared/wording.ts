import { counted } from 'skillhand/skill';

export function sizeOf(bytes: number): string {
  if (bytes < 1000) return counted(bytes, 'byte');
  return bytes < 999_950 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Puts thousands separators into a decimal number, without passing it through a float. */
export function grouped(decimal: string | number): string {
  return String(decimal).replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en'));
}

export function shortened(text: string, length = 60): string {
  return text.length > length ? `${[...text.slice(0, length)].slice(0, -1).join('')}…` : text;
}

export function quoted(text: string): string {
  return `"${shortened(text)}"`;
}

export function listed(items: string[], limit = 40): string {
  const shown = items.slice(0, limit).map((item) => shortened(item));
  return shown.join(', ') + (items.length > limit ? ` and ${items.length - limit} more` : '');
}

/** In Latin letters: a Chinese character is as wide as two. */
export function displayWidth(text: string): number {
  return text.length + (text.match(/[\u2e80-\uffef]/g)?.length ?? 0);
}
