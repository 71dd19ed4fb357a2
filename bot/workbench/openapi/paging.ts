import type { Paging } from '../../catalog/declared/fields.ts';
import { ENVELOPE, NEXT, plainName, USUAL_LISTS } from '../../catalog/declared/run/page-signs.ts';
import { isRecord } from '../../is-record.ts';
import { rulesOf } from './input-schema.ts';
import type { OperationFields, Parameter } from './operation.ts';

/** How an operation's list is read whole. */
export interface Pages {
  paging: Partial<Paging>;
  /** Where the list is, if the answer has little else. */
  result?: string;
  /** The parameters that paging takes over, each with what the first request sends, if anything. */
  taken: Map<Parameter, unknown>;
}

interface Way {
  by: Paging['by'];
  parameter: Parameter;
}

/** The usual names of each way's parameter, the surest way first. */
const WAYS: [Paging['by'], RegExp][] = [
  ['last_id', /^startingafter$/],
  ['cursor', /^((start|next|page)?cursor|(next|nextpage|page|pagination|continuation|skip)token|marker|pageafter)$/],
  ['offset', /^((page)?offset|skip|startat)$/],
  ['page', /^(page(number|num|no|index)?|currentpage)$/],
];
/** These page only beside a size, as each may also be a filter by date. */
const DOUBTFUL: [Paging['by'], RegExp][] = [
  ['cursor', /^after$/],
  ['offset', /^start$/],
];
const SIZE = /^((page)?(limit|size)|(items|results)?perpage|max(results|items|records)|count|top|take)$/;
const USUAL_SIZE = 100;

export function pagesOf({ parameters, responses }: OperationFields): Pages | undefined {
  const inQuery = parameters.filter((each) => each.in === 'query');
  const named = (pattern: RegExp): Parameter[] => inQuery.filter(({ name }) => pattern.test(plainName(name)));
  const size = named(SIZE).find((each) => !isText(each) || /page|limit/i.test(each.name));
  const waysOf = (table: typeof WAYS): Way[] =>
    table.flatMap(([by, pattern]) => named(pattern).map((parameter) => ({ by, parameter })));
  const doubtful = waysOf(size ? DOUBTFUL : []).filter(
    ({ by, parameter }) => isText(parameter) === (by === 'cursor') && !/date|time/i.test(parameter.description ?? ''),
  );
  const ways = [...waysOf(WAYS), ...doubtful].filter(
    ({ parameter }) => !/date/.test(String(rulesOf(parameter.schema).format)),
  );

  const success = Object.entries(isRecord(responses) ? responses : {}).find(([status]) => status.startsWith('2'))?.[1];
  const { headers = {}, content = {} } = isRecord(success) ? success : {};
  const { schema } = rulesOf(Object.entries(Object(content)).find(([type]) => /json|\*/.test(type))?.[1]);
  const fields: Record<string, unknown> = Object(rulesOf(schema).properties);
  const result = listIn(fields);
  const hasLink = Object.keys(Object(headers)).some((name) => /^link$/i.test(name));
  const hasNext = result !== undefined && Object.keys(fields).some((name) => NEXT.test(plainName(name)));
  const [way] = ways;
  if (!way && !hasLink && !hasNext) return undefined;

  const taken = new Map<Parameter, unknown>(ways.map(({ parameter }) => [parameter, undefined]));
  if (size) taken.set(size, sizeOf(size));
  if (!way) return { paging: { by: 'link' }, result, taken };
  const { parameter } = way;
  const { default: usual, minimum } = rulesOf(parameter.schema);
  const by = isToken(parameter) ? 'cursor' : way.by;
  const first =
    by === 'page' ? ([0, 1] as const).find((each) => each === Number(usual ?? (minimum || Number.NaN))) : undefined;
  if (parameter.required && by === 'offset') taken.set(parameter, 0);
  if (parameter.required && by === 'page') taken.set(parameter, first ?? 1);
  const paging = { by, parameter: parameter.name, first: parameter.required && by === 'page' ? (first ?? 1) : first };
  return { paging, result, taken };
}

function isText({ schema }: Parameter): boolean {
  return rulesOf(schema).type === 'string';
}

/** Some APIs call their cursor `offset` or `page`. */
function isToken(parameter: Parameter): boolean {
  return (
    /^(offset|page)$/i.test(parameter.name) &&
    isText(parameter) &&
    /token|cursor|opaque|returned/i.test(parameter.description ?? '')
  );
}

function sizeOf({ schema, required }: Parameter): unknown {
  const { maximum, default: usual } = rulesOf(schema);
  return typeof maximum === 'number' ? Math.min(maximum, USUAL_SIZE) : (usual ?? (required ? 20 : undefined));
}

/** The one list of an answer that has nothing else but what describes the page. */
function listIn(fields: Record<string, unknown>): string | undefined {
  const names = Object.keys(fields).filter((name) => !ENVELOPE.test(plainName(name)) && !NEXT.test(plainName(name)));
  const lists = names.filter((name) => rulesOf(fields[name]).type === 'array');
  const list = USUAL_LISTS.find((name) => lists.includes(name)) ?? (lists.length === 1 ? lists[0] : undefined);
  const hasMore = names.some((name) => rulesOf(fields[name]).properties || /^id$/i.test(name));
  return hasMore || list?.match(/[.\s]/) ? undefined : list;
}
