import { shorten } from '../shorten.ts';

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Text that someone else wrote, cut to fit in a one-line message. */
export function excerpt(text: string, maxLength = 200): string {
  return shorten(text.replace(/\s+/g, ' ').trim(), maxLength + 1);
}
