import { stem } from 'porter2';

const HAN = /\p{Script=Han}/u;
const RUNS = /\p{Script=Han}+|(?:(?!\p{Script=Han})[\p{L}\p{M}\p{N}])+/gu;
const QUESTION_WORDS = new Set(
  `a about an and any are as at be by can could did do does for from get has have how i if in is it long many me much my
  of on or our s say should t tell that the there this to us was we what when where which who why will with would you
  的 了 吗 呢 是 在 有 和 我 我们 你 请 请问 要 需要 可以 能 什么 是什么 怎么 怎样 怎么办 如何 哪 哪里 哪些 谁 多少 多久 几 一下 关于`.split(
    /\s+/,
  ),
);

/** These say what is asked about a topic, and fit any topic: "how long does shipping take" is about shipping alone. */
const ASKING_TERMS = new Set(
  `take cost need last happen work use make give go know find allow mean possible often far soon policy rule process
  anyone someone somebody please thanks hi hello here day time 政策 规定 流程 时间 时候 知道 天`
    .split(/\s+/)
    .map((word) => stem(word)),
);

const chineseWords = new Intl.Segmenter('zh', { granularity: 'word' });

/** Chinese is indexed as characters and pairs, so that a word is found however its sentence would be segmented. */
export function documentTerms(text: string): string[] {
  return runsOf(text).flatMap((run) => (HAN.test(run) ? [...run, ...pairsOf(run)] : stem(run)));
}

export function isTopical(term: string): boolean {
  return !ASKING_TERMS.has(term);
}

export function isChinese(text: string): boolean {
  return HAN.test(text);
}

/** The words of the question that carry its topic, or all of them if none does. */
export function queryTerms(query: string): string[] {
  const words = runsOf(query).flatMap((run) => (HAN.test(run) ? wordsOf(run) : run));
  const topical = words.filter((word) => !QUESTION_WORDS.has(word));
  const terms = (topical.length > 0 ? topical : words).flatMap((word) => {
    if (!HAN.test(word)) return stem(word);
    return [...word].length === 1 ? word : pairsOf(word);
  });
  return [...new Set(terms)];
}

/** Folds case, accents and full-width forms. */
function runsOf(text: string): string[] {
  const folded = text.normalize('NFKD').replace(/[\u0300-\u036f]/g, '');
  return folded.toLowerCase().match(RUNS) ?? [];
}

function wordsOf(run: string): string[] {
  return Array.from(chineseWords.segment(run), ({ segment }) => segment);
}

function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((character, index) => characters[index] + character);
}
