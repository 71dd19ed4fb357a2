import type { IncomingHttpHeaders } from 'node:http';
import { isRecord } from '../../../is-record.ts';
import { valueAt } from '../placeholders.ts';

/** What an answer says of the list that it holds a page of. Each is absent where it says nothing. */
export interface Signs {
  /** The next page's address, cursor or number. */
  next?: string | number;
  more?: boolean;
  total?: number;
}

/** Each is tested against a name in lower case, without its separators. */
export const ENVELOPE =
  /^(meta(data)?|responsemetadata|links|pages|paging|pageable|pagination|pageinfo|cursors|resultinfo)$/;
export const NEXT = /^(odata)?next(page|records)?(token|cursor|marker|offset|ur[il]|link)?$/;
const MORE = /^(has)?(more|next)(page|results)?$/;
const LAST = /^(islast|last)(page)?$/;
const TOTAL = /^total(count|records|results|items|entries|elements|size)?$/;
const POSITION = /^(offset|limit|skip|page(number|size)?|perpage|startat|maxresults|total(count|records|results))$/;
export const USUAL_LISTS = ['data', 'items', 'results', 'values', 'value', 'entries', 'records'];

export const plainName = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');

export const at = (root: unknown, path: string[]): unknown =>
  path.reduce((it, key) => Reflect.get(Object(it), key), root);

/** The path of the list in an answer: `result` or the answer itself, or else the main list inside that. */
export function listPath(answer: unknown, result: string | undefined): string[] | undefined {
  const path = result?.split('.') ?? [];
  const value = result === undefined ? answer : valueAt(answer, result);
  // One item was asked for, so the length of its list is of no account.
  if (path.some((key) => /^\d+$/.test(key))) return undefined;
  if (Array.isArray(value)) return path;
  if (!isRecord(value)) return undefined;
  const keys = Object.keys(value).filter((key) => !ENVELOPE.test(plainName(key)));
  const lists = keys.filter((key) => Array.isArray(value[key]));
  const [longest] = lists.toSorted((a, b) => (value[b] as unknown[]).length - (value[a] as unknown[]).length);
  const key = USUAL_LISTS.find((each) => lists.includes(each)) ?? longest;
  if (key !== undefined) return [...path, key];
  const [wrapper, another] = keys.filter((each) => isRecord(value[each]));
  if (wrapper === undefined || another !== undefined) return undefined;
  const inner = listPath(value[wrapper], undefined);
  return inner && [...path, wrapper, ...inner];
}

export interface Reading {
  /** Where the list is. Only the objects around it are read, never its items. */
  path: string[];
  /** Absent where the skill does not page: a `total` or a `next` may then mean anything, unless it has company. */
  paging?: { parameter?: string; next?: string };
}

export function signsOf(answer: unknown, headers: IncomingHttpHeaders, { path, paging }: Reading): Signs {
  const fields = path.flatMap((_, depth) => fieldsOf(at(answer, path.slice(0, depth))));
  const named = (pattern: RegExp): unknown[] => fields.flatMap(([name, value]) => (pattern.test(name) ? [value] : []));
  const flag = (pattern: RegExp): boolean | undefined => named(pattern).find((value) => typeof value === 'boolean');
  const count = (pattern: RegExp): number | undefined => named(pattern).find((value) => typeof value === 'number');
  const isPage = paging !== undefined || named(POSITION).length > 0;

  const link = /<([^<>]+)>[^<]*\brel="?next\b/.exec(String(headers.link ?? ''))?.[1];
  const stated = fields.filter(
    ([name, value]) =>
      NEXT.test(name) &&
      typeof value !== 'boolean' &&
      (isPage || name !== 'next' || /^(https?:)?\//.test(String(value))),
  );
  const given = paging?.next ? [valueAt(answer, paging.next)] : [link, ...stated.map(([, value]) => value)];
  const next = given.map((value) => pointerIn(value, paging?.parameter)).find((value) => value !== undefined);

  const [page, pages] = [count(/^(current)?page(number)?$/), count(/^(totalpages|pages|pagecount|lastpage)$/)];
  const isLast = flag(LAST);
  const hasEnded = Boolean(paging?.next) || stated.length > 0 || /\brel="?(prev|first)\b/.test(String(headers.link));
  const hints = [
    flag(MORE),
    isLast === undefined ? undefined : !isLast,
    given.some(Boolean) || undefined,
    hasEnded ? false : undefined,
    page === undefined || pages === undefined ? undefined : page < pages,
  ];
  const total =
    (isPage ? count(TOTAL) : undefined) ?? (Number(headers['x-total-count'] ?? headers['x-total']) || undefined);
  return { next, more: hints.find((hint) => hint !== undefined), total };
}

/** The first page's answer, less what a later one shows to be about that page alone, such as its number. */
export function withoutPlace(first: unknown, later: unknown, [key, ...rest]: string[]): unknown {
  if (!isRecord(first) || !isRecord(later)) return first;
  const kept = Object.entries(first).flatMap(([name, value]): [string, unknown][] => {
    if (isRecord(value)) {
      const isAround = name === key || ENVELOPE.test(plainName(name));
      if (isAround) return [[name, withoutPlace(value, later[name], name === key ? rest : [])]];
    }
    const hasMoved =
      NEXT.test(plainName(name)) || (name in later && later[name] !== value && typeof value !== 'object');
    return hasMoved && name !== key && !TOTAL.test(plainName(name)) ? [] : [[name, value]];
  });
  return Object.fromEntries(kept);
}

function fieldsOf(value: unknown): [name: string, value: unknown][] {
  return Object.entries(isRecord(value) ? value : {}).flatMap(([key, inner]): [string, unknown][] => {
    const name = plainName(key);
    return ENVELOPE.test(name) && isRecord(inner) ? fieldsOf(inner) : [[name, inner]];
  });
}

/** `next` may be an object, with the cursor under its parameter's name, or with an address. */
function pointerIn(value: unknown, parameter = 'cursor'): Signs['next'] {
  const found = isRecord(value) ? (value[parameter] ?? value.href ?? value.url ?? value.uri ?? value.link) : value;
  return found && (typeof found === 'string' || typeof found === 'number') ? found : undefined;
}
