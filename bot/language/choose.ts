import { type Language, MESSAGES } from './line.ts';

/** What a request quotes or names says nothing of the language that it is written in. */
const NOT_PROSE = /```[^`]*```|`[^`\n]*`|"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|《[^《》\n]*》|=\S*/g;
const ENGLISH_GRAMMAR =
  /^(?:the|an?|this|that|it|is|are|do|does|can|please|what|how|who|i|me|my|you|we|to|of|in|into|for|from|with|and)$/i;
const CHINESE_GRAMMAR = /[把请請帮幫我你您给給的了吗嗎呢吧这這]|一下|什么|什麼|怎么|怎麼|多少/g;
/** Nothing shows where it begins, so it is left out only where there are other words to go by. */
const HAN_FILE_NAME = /\p{sc=Han}{1,30}\.[a-z]{2,4}\b/giu;
const MAX_CHARACTERS_READ = 2_000;

/** The language that a request is written in. Undefined if it has too few words to tell, as with "ok". */
export function languageOfText(text: string): Language | undefined {
  const prose = text.slice(0, MAX_CHARACTERS_READ).replace(NOT_PROSE, ' ');
  const latin = prose.match(/(?<![\w./@:-])[a-z]+(?![\w/@-]|[.:]\S)/gi) ?? [];
  const han = (latin.length > 0 ? prose.replace(HAN_FILE_NAME, '') : prose).match(/\p{sc=Han}/gu)?.length ?? 0;
  // Japanese and Korean are written with Han too, and have no catalog.
  if (/[\p{sc=Hiragana}\p{sc=Hangul}]/u.test(prose)) return 'en';
  if (han === 0) return latin.length > 1 ? 'en' : undefined;

  // Either language borrows the other's nouns, but not its grammar. Two Han characters make about a word.
  const grammar = (prose.match(CHINESE_GRAMMAR)?.length ?? 0) - latin.filter((it) => ENGLISH_GRAMMAR.test(it)).length;
  const beginsInHan = /^\P{L}*\p{sc=Han}/u.test(prose);
  return (grammar === 0 ? beginsInHan || han / 2 > latin.length : grammar > 0) ? 'zh' : 'en';
}

/** For a locale such as Slack's `zh-CN`. English if it has no catalog. */
export function languageOfLocale(locale: string | undefined): Language {
  const [language = ''] = locale?.split('-') ?? [];
  return Object.hasOwn(MESSAGES, language) ? (language as Language) : 'en';
}
