import type { Call } from '../../../skill-api/define-skill.ts';
import type { HttpResponse } from '../../../skill-api/http/exchange.ts';
import type { HttpFields, Paging } from '../fields.ts';
import { valueAt } from '../placeholders.ts';
import { MAX_RESULT_BYTES } from './answer.ts';
import type { Page } from './bind-request.ts';
import { Gathered, type ListPage } from './gathered.ts';
import { at, listPath, signsOf, withoutPlace } from './page-signs.ts';

export interface Answered {
  answer: unknown;
  response: Pick<HttpResponse, 'url' | 'headers'>;
}

export interface WholeList {
  /** The first answer, with the items of every page in place of its own, and no longer saying which page it is. */
  answer: unknown;
  /** For people, if there are more items. */
  cut?: string;
}

interface Pager {
  http: Pick<HttpFields, 'paging' | 'result'>;
  maxItems: number;
  /** Resolves to nothing where the server has no such page. */
  fetch(page: Page): Promise<Answered | undefined>;
  call: Call;
}

const MAX_PAGES = 100;
const WHY = {
  unpaged: 'it has more pages, and this skill reads one',
  limit: 'that is the limit',
  size: `a result may have ${MAX_RESULT_BYTES / 1e6} MB`,
  pages: `a call reads ${MAX_PAGES} pages`,
  time: 'time ran out',
  withheld: 'the server did not give the next page',
};
type Why = keyof typeof WHY;

/** Reads the pages after the first, if the skill says how. With or without that, it notices a list that goes on. */
export async function readList(first: Answered, pager: Pager): Promise<WholeList> {
  const { paging, result } = pager.http;
  const path = listPath(first.answer, result);
  if (!path) return { answer: first.answer };
  const read = ({ answer, response }: Answered): ListPage => {
    const items = at(answer, path);
    return { ...signsOf(answer, response.headers, { path, paging }), items: Array.isArray(items) ? items : [] };
  };
  if (!paging) {
    const { items, more, total = 0 } = read(first);
    return {
      answer: first.answer,
      cut: (more ?? total > items.length) ? cutAt(items.length, total, 'unpaged') : undefined,
    };
  }
  const list = new Gathered(pager.maxItems, withList(first.answer, path, []));
  let { answer } = first;
  const fetch: Pager['fetch'] = async (page) => {
    const later = await pager.fetch(page);
    if (later) answer = withoutPlace(answer, later.answer, path);
    return later;
  };
  const why = await gather(list, first, read, paging, { ...pager, fetch });
  return { answer: withList(answer, path, list.items), cut: why && cutAt(list.items.length, list.total, why) };
}

/** Resolves to why it stopped, unless the list ended. */
async function gather(
  list: Gathered,
  first: Answered,
  read: (answered: Answered) => ListPage,
  paging: Paging,
  { fetch, call }: Pager,
): Promise<Why | undefined> {
  let answered: Answered | undefined = first;
  let slowestMs = 0;
  while (answered) {
    const page = read(answered);
    const fault = list.add(page);
    if (fault === 'limit' || fault === 'size') return fault;
    // Where the first page's number is being found out, an API that counts from 1 gives that page twice.
    const isProbe = list.pages === 2 && paging.by === 'page' && paging.first === undefined;
    const isSpent = fault ? !isProbe : page.items.length === 0 && page.next === undefined;
    const next = list.goesOn === false || isSpent ? undefined : nextPage(paging, page, answered.response.url, list);
    if (!next) break;
    if (list.pages >= MAX_PAGES) return 'pages';
    const startedMs = Date.now();
    if (Date.parse(call.context.deadline) - startedMs < 2 * slowestMs + 1000) return 'time';
    answered = await fetch(next);
    slowestMs = Math.max(slowestMs, Date.now() - startedMs);
  }
  return list.goesOn ? 'withheld' : undefined;
}

/** Whatever the skill says, an address in the answer is the surest way on. */
function nextPage(paging: Paging, { next }: ListPage, from: URL, { items, pages }: Gathered): Page | undefined {
  const { by, parameter = '', first = 0 } = paging;
  const addressLike = by === 'link' ? /^(https?:)?\/|\?/ : /^https?:\/\/|\?.*=/;
  const address = addressLike.test(String(next)) ? URL.parse(String(next), from.href) : null;
  if (address?.origin === from.origin && !address.username) return { url: address };
  // Behind a proxy, a server names an origin that must not be sent the credential. Its query still holds.
  if (address) return address.search ? { url: new URL(address.search, from) } : undefined;
  const value = {
    link: undefined,
    cursor: next,
    page: typeof next === 'number' ? next : first + pages,
    offset: items.length,
    last_id: valueAt(items.at(-1), 'id'),
  }[by];
  if (value === undefined) return undefined;
  return paging.in === 'body' ? { body: { [parameter]: value } } : { query: { [parameter]: String(value) } };
}

function cutAt(length: number, total: number | undefined, why: Why): string {
  return `The list was cut short at ${length}${total && total > length ? ` of ${total}` : ''}: ${WHY[why]}.`;
}

function withList(answer: unknown, [key, ...rest]: string[], items: unknown[]): unknown {
  return key === undefined ? items : { ...(answer as object), [key]: withList(at(answer, [key]), rest, items) };
}
