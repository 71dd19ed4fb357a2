import { decodeHTML } from 'entities';

/** Descriptions reach the model with every request, so a manual's worth is cut. */
const MAX_LENGTH = 300;
const MAX_READ = 10_000;

/** Only HTML's own tags, so that `<API_KEY>` and `a < b` stay. */
const BLOCK_TAG = /<\/?(p|div|hr|ul|ol|h[1-6]|blockquote|pre|details|summary|aside)\b[^<>]*>|(<br ?\/?>\s*){2}/gi;
const INLINE_TAG = /<\/?(a|b|i|u|em|strong|code|span|small|sup|sub|img|font|tt)(\s[^<>]*)?\/?>/gi;
const SPACING_TAG = /<\/?(br|li)\b[^<>]*>/gi;
const NO_PROSE = /<(table|style|script|h[1-6])\b.*?<\/\1>|<!--.*?-->|```.*?```/gis;
/** What manuals put before the description itself. */
const ASIDE =
  /^(>|(required |oauth2? |auth )?(scopes?|permissions?|roles?|notes?|warning|important|caution|beta|deprecated|rate limits?|prerequisites?|authentication)( required| needed| label)?\s*[:：]|(注意|权限)[:：]|(this (endpoint|operation|method) )?(requires|needs) (the |an? )?\S+ (scope|permission))/i;

/** Markdown or HTML, as plain paragraphs. */
export function paragraphsOf(text: unknown): string[] {
  const paragraphs = String(text ?? '')
    .slice(0, MAX_READ)
    .replace(/^ *[#|].*$/gm, '')
    .replace(NO_PROSE, '\n\n')
    .replace(BLOCK_TAG, '\n\n')
    .replace(SPACING_TAG, ' ')
    .replace(INLINE_TAG, '')
    .replace(/!?\[([^[\]]*)\]\([^()]*\)|\*\*/g, '$1')
    .split(/\n\s*\n/);
  return paragraphs.map((each) => decodeHTML(each).replace(/\s+/g, ' ').trim()).filter(Boolean);
}

/** The first paragraph that says what a thing is, and is not a note about it. */
export function gistOf(text: unknown): string {
  return shortened(paragraphsOf(text).find((each) => !ASIDE.test(each)) ?? '');
}

/** Ends with a sentence, if one ends in its second half. */
export function shortened(text: string): string {
  if (text.length <= MAX_LENGTH) return text;
  const start = text.slice(0, MAX_LENGTH);
  return /^.{150,}(\.(?= )|。)/.exec(start)?.[0] ?? `${start.replace(/ \S*$/, '')}…`;
}
