/** Stands in for each character of a request that has been read, so that the others keep their places. */
const READ = '\0';

export type Span = readonly [start: number, end: number];

/** A word, a Chinese character or a symbol. Punctuation that only separates words is none of these. */
export const UNIT = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+|[^\s\0.,;:!?'"`“”‘’()，。；：！？、]/gu;

/** Words that ask for nothing by themselves. The list is meant to stay this short. */
const IDLE = new Set(
  `please can could would you me thanks thank hi hello hey ok okay now run use call skill
  a an the this these that it them attached file files and of for from in on at as to into with using`.split(/\s+/),
);
const IDLE_CHINESE = /[你您]好|谢谢|麻烦|[帮给]我|一下|这[两几]?[个些份张]|附件|文件|[请把将的吧]/g;

export function spanOf({ 0: text, index = 0 }: RegExpMatchArray): Span {
  return [index, index + text.length];
}

/** Marks parts of a text as read. */
export function strike(text: string, spans: Span[]): string {
  const characters = text.split('');
  for (const [start, end] of spans) characters.fill(READ, start, end);
  return characters.join('');
}

/** The words that may ask for something. In capitals, IT, ME and A are values. */
export function tellingWords(text: string): string[] {
  const words = text.replace(IDLE_CHINESE, ' ').match(UNIT) ?? [];
  return words.filter((word) => !IDLE.has(word.toLowerCase()) || (word === word.toUpperCase() && word !== 'OK'));
}

/** The stretches of a struck text that still say something. */
export function unreadIn(rest: string): string[] {
  return rest
    .split(/\0+/)
    .filter((stretch) => tellingWords(stretch).length > 0)
    .map((stretch) => stretch.replace(/^[\s,.;:，。；：]+/, '').trimEnd());
}
