import { lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { excerpt } from 'skillhand/skill';
import { amountsIn, type Period, periodIn } from './amounts.ts';

export interface Offer {
  /** Empty when the page names none beside the price. */
  plan: string;
  price: number;
  currency: string;
  period?: Period;
  /** The page's own words, by which a reader can check the rest. */
  quote: string;
}

interface Line {
  text: string;
  isHeading: boolean;
}

const MAX_NAME_CHARACTERS = 32;
/** A card names its plan at most this many lines above the price. */
const CARD_LINES = 3;
const ABOUT_PRICE =
  /\b(?:prices?|pricing|costs?|fees?|plans|monthly|yearly|monatlich|jährlich|mensu[ae]l|annuel|anual|preise?|annual(?:ly)?|per|most popular|faqs?)\b|价格|定价|售价|费用|[月年][费付]/i;
const CLAUSE_END = /[.,;] |[，。；、]|\b(?:and|while|or) /;
const LEAD_IN =
  /(?:[\s:：|(（–—-]|\b(?:plan|tier|costs?|is|are|starts?|starting|priced|at|from|for|only|just|now)\b|每[月年人]|每用户|售价|价格|仅需|低至|为|是)+$/i;

/** The prices on a page, in its Markdown, each with the name that stands beside or above it. */
export function offersIn(markdown: string, isChinese: boolean): Offer[] {
  const lines: Line[] = [];
  const offers: Offer[] = [];
  function visit(tokens: Token[]): void {
    for (const token of tokens as MarkedToken[]) {
      if (token.type === 'table') offers.push(...tableOffers(token, isChinese));
      else if (token.type === 'list') for (const item of token.items) visit(item.tokens);
      else if (token.type === 'blockquote') visit(token.tokens);
      else if ('tokens' in token) {
        const texts = plain(token.tokens).split('\n');
        lines.push(...texts.map((text) => ({ text: text.trim(), isHeading: token.type === 'heading' })));
      }
    }
  }
  visit(lexer(markdown));
  offers.push(...lines.flatMap((_, at) => lineOffers(lines, at, isChinese)));
  const distinct = new Map(
    offers.map((offer) => [[offer.plan, offer.price, offer.currency, offer.period].join(), offer]),
  );
  return [...distinct.values()];
}

function lineOffers(lines: Line[], at: number, isChinese: boolean): Offer[] {
  const text = lines[at]?.text ?? '';
  const amounts = amountsIn(text, isChinese);
  const next = lines[at + 1]?.text ?? '';
  const terms = next.length < 60 && amountsIn(next, isChinese).length === 0 && periodIn(next) ? next : '';
  let plan = '';
  return amounts.map(({ price, currency, start, end }, index) => {
    const clauses = text.slice(amounts[index - 1]?.end ?? 0, start).split(CLAUSE_END);
    const before = (index === 0 || clauses.length > 1 ? clauses.at(-1) : '') ?? '';
    const [after = ''] = text.slice(end, amounts[index + 1]?.start).split(CLAUSE_END);
    const own = periodIn(after) ?? periodIn(before);
    plan = nameIn(before.slice(-200).replace(LEAD_IN, '')) || plan || nameAbove(lines, at, isChinese);
    const quote =
      text.length <= 120 ? `${text} ${own ? '' : terms}` : before.slice(-60) + text.slice(start, end) + after;
    return { plan, price, currency, period: own ?? periodIn(terms), quote: excerpt(quote, 140) };
  });
}

function nameAbove(lines: Line[], at: number, isChinese: boolean): string {
  const near = lines.slice(Math.max(0, at - CARD_LINES), at);
  const card = near.slice(near.findLastIndex(({ text }) => amountsIn(text, isChinese).length > 0) + 1);
  const names = card.filter(({ text }) => nameIn(text) !== '');
  return nameIn((names.findLast(({ isHeading }) => isHeading) ?? names.at(-1))?.text ?? '');
}

/** Plans may run down the side of a table or across its top. The other label then says what the amount is. */
function tableOffers({ header, rows }: Tokens.Table, isChinese: boolean): Offer[] {
  const [top = [], ...body] = [header, ...rows].map((row) => row.map((cell) => plain(cell.tokens)));
  return [top, ...body].flatMap((row) =>
    row.flatMap((cell, column) =>
      amountsIn(cell, isChinese).map(({ price, currency, start, end }) => {
        const labels = [column > 0 ? row[0] : '', row === top ? cell.slice(0, start) : top[column]].map((label = '') =>
          amountsIn(label, isChinese).length > 0 ? '' : label,
        );
        const period = periodIn(cell.slice(end)) ?? periodIn(labels.join(' '));
        const plan = labels.map(nameIn).filter(Boolean).join(', ');
        return { plan, price, currency, period, quote: excerpt([...labels, cell].filter(Boolean).join(' · '), 140) };
      }),
    ),
  );
}

function nameIn(text: string): string {
  const name = text.trim().replace(/^(?:the|our) /i, '');
  return name.length <= MAX_NAME_CHARACTERS && /\p{L}/u.test(name) && !ABOUT_PRICE.test(name) ? name : '';
}

/** What is struck out is a former price. */
function plain(tokens: Token[] = []): string {
  const texts = (tokens as MarkedToken[]).map((token) => {
    if (token.type === 'del') return '';
    if (token.type === 'br') return '\n';
    return 'tokens' in token && token.tokens ? plain(token.tokens) : 'text' in token ? token.text : '';
  });
  return texts.join('');
}
