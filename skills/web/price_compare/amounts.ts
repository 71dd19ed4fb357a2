export type Period = 'month' | 'year';

export interface Amount {
  price: number;
  /** As a code where the page leaves no doubt, and otherwise the sign as written. */
  currency: string;
  start: number;
  end: number;
}

const CODES = 'USD|EUR|GBP|CNY|RMB|JPY|CAD|AUD|CHF|INR|HKD|SGD';
const SMALL_DIGIT = '[⁰¹²³⁴-⁹₀-₉]';
/** Two small digits after a whole amount, as in $19⁹⁹. One is a footnote. */
const CENTS = `[.,]?${SMALL_DIGIT}{2}(?!${SMALL_DIGIT})`;
const NUMBER = String.raw`\d{1,3}(?:[,.\u00a0\u202f]\d{3})+(?:[.,]\d{1,2}|${CENTS})?(?!\d)|\d+(?:[.,]\d+|${CENTS})?`;
const AMOUNT = new RegExp(
  String.raw`(?<sign>(?:\b[A-Z]{1,2})?\$|[€£¥￥₹]|\b(?:${CODES})) ?(?<first>${NUMBER})(?: ?(?<code>${CODES})\b)?` +
    String.raw`|(?<![\d.,])(?<second>${NUMBER}) ?(?<unit>[€£]|(?:${CODES})\b|美元|欧元|元)(?<cents>(?<=\d ?[€£])(?<![.,]\d\d? ?.)${SMALL_DIGIT}{2})?`,
  'g',
);
const CURRENCIES: Record<string, string> = {
  ...{ $: 'USD', US$: 'USD', 美元: 'USD', '€': 'EUR', 欧元: 'EUR', '£': 'GBP', '₹': 'INR' },
  ...{ 元: 'CNY', RMB: 'CNY', '￥': '¥' },
};

/** Money that is not what something costs: funding, discounts, credits and former prices. */
const NO_PRICE_BEFORE =
  /(?:\b(?:sav(?:e|es|ing|ings)|was|raised|worth|earn|get)(?: up to| over| of)?|节?省|立?减|原价|融资|赠送?)[ :：]*$/i;
const NO_PRICE_AFTER =
  /^ ?(?:(?:k|m|b|bn|million|billion|off|(?:in )?(?:free )?credits?|discount)\b|[万亿]|优惠|代金)/i;

const PERIODS: [Period, RegExp][] = [
  [
    'month',
    /(?:\/|\bper|\ba|\beach) ?(?:mo|month)\b|\bmonthly\b|[每/／] ?月|月[费付]|包月|\bMonat|\bmtl\b|\bmensu[ae]l|(?:\/|\bpar|\bal|\bpor) ?(?:mois|mes)\b/i,
  ],
  [
    'year',
    /(?:\/|\bper|\ba|\beach) ?(?:yr|year|annum)\b|\b(?:yearly|annual(?:ly)?)\b|[每/／] ?年|年[费付]|包年|\bJ[aä]hr|\b(?:annuel|anual)|(?:\/|\bpar|\bal|\bpor) ?(?:an|año)\b/i,
  ],
];

export function amountsIn(text: string, isChinese: boolean): Amount[] {
  return [...text.matchAll(AMOUNT)].flatMap(({ 0: written, index: start, groups = {} }) => {
    const end = start + written.length;
    const isOther =
      NO_PRICE_BEFORE.test(text.slice(Math.max(0, start - 24), start)) ||
      NO_PRICE_AFTER.test(text.slice(end, end + 24));
    if (isOther) return [];
    const mark = groups.code ?? groups.sign ?? groups.unit ?? '';
    const currency = CURRENCIES[mark] ?? mark;
    const price = numberOf(withCents(`${groups.first ?? groups.second}${groups.cents ?? ''}`));
    return [{ price, currency: currency === '¥' && isChinese ? 'CNY' : currency, start, end }];
  });
}

/** The one that is named first: "$8 a month, billed annually" is a monthly price. */
export function periodIn(text: string): Period | undefined {
  const found = PERIODS.map(([period, words]) => ({ period, at: text.search(words) })).filter(({ at }) => at >= 0);
  return found.sort((a, b) => a.at - b.at)[0]?.period;
}

function withCents(written: string): string {
  return written.replace(new RegExp(CENTS), (cents) => `.${cents.slice(-2).normalize('NFKC')}`);
}

/** Three digits after a mark are thousands, except in a fraction of one such as 0.002. */
function numberOf(written: string): number {
  const [, whole = '', fraction = ''] =
    /^(0)[.,](\d+)$/.exec(written) ?? /^(.*?)(?:[.,](\d{1,2}|\d{4,}))?$/.exec(written) ?? [];
  return Number(`${whole.replace(/\D/g, '')}.${fraction}0`);
}
