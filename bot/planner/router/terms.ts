import { stem } from 'porter2';

const HAN = /\p{Script=Han}/u;
const WORDS = /\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+/gu;
const CAMEL_CASE_JOINT = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;

const FILLER_WORDS = `a about also am an and any are as at be been but by can could d did do does for from had has have
  he hello help her here hey hi him his how i if in into is it its just ll m me my need of ok okay on or our please re s she
  should so some t than thank thanks that the their them then there these they this those to us ve want was we were
  what when where which who why will with would you your
  你好 您好 谢谢 请问 请帮 帮我 我想 我要 我们 需要 可以 一下 一个 这个 这些 那个 什么 怎么 么样 如何 是否 能否`;

/** The searchable units of a text, in order: stems of words, and overlapping pairs of Chinese characters. */
export function termsOf(text: string): string[] {
  return wordsOf(text).flatMap((word) => (isChinese(word) ? characterPairs(word) : stem(word.toLowerCase())));
}

/** Also takes names apart, whether they are written `dataChart` or `data.data_chart`. */
export function wordsOf(text: string): string[] {
  return text.normalize('NFKC').replace(CAMEL_CASE_JOINT, ' ').match(WORDS) ?? [];
}

export function isChinese(text: string): boolean {
  return HAN.test(text);
}

function characterPairs(run: string): string[] {
  const characters = [...run];
  if (characters.length === 1) return characters;
  return characters.slice(1).map((character, index) => characters[index] + character);
}

const fillers = new Set(termsOf(FILLER_WORDS));

/** Whether a term says nothing of the topic. Such terms may break a tie, but never show that a skill fits. */
export function isFiller(term: string): boolean {
  return fillers.has(term) || /^\d+$/.test(term);
}

/** The distinct terms that say what a text is about. */
export function topicTerms(text: string): Set<string> {
  return new Set(termsOf(text).filter((term) => !isFiller(term)));
}
