import fc from 'fast-check';
import { expect, test } from 'vitest';
import { serve } from '../../support/loopback-server.ts';
import { runDeclared, TOKEN } from './declared-skill.ts';

type Item = { id: number };
type Api = (query: Record<string, string>, all: Item[]) => { body: unknown; status?: number; headers?: object };

const SIZE = 17;
const itemsOf = (length: number) => Array.from({ length }, (_, at) => ({ id: at + 1 }));
const from = (all: Item[], start: unknown = 0) => all.slice(Number(start), Number(start) + SIZE);
const after = (all: Item[], start: unknown = 0) =>
  Number(start) + SIZE < all.length ? `${Number(start) + SIZE}` : null;

const linked: Api = ({ at }, all) => ({
  body: from(all, at),
  headers: after(all, at) ? { link: `</x>; rel="prev", </moved?at=${after(all, at)}>; rel="next"` } : {},
});
const offset: Api = ({ offset }, all) => ({ body: { rows: from(all, offset), limit: SIZE, total: all.length } });
const cursor: Api = ({ c }, all) => ({ body: { rows: from(all, c), meta: { next_cursor: after(all, c) ?? '' } } });
const lastId: Api = ({ s }, all) => ({ body: { rows: from(all, s), has_more: after(all, s) !== null } });
const pageFrom =
  (first: number): Api =>
  ({ page = first }, all) => ({ body: from(all, (Number(page) - first) * SIZE) });

const APIS: [string, Api, object][] = [
  ['a Link header', linked, { by: 'link' }],
  [
    'an address behind a proxy',
    ({ at }, all) => ({
      body: { rows: from(all, at), next: after(all, at) && `http://127.0.0.1:9/?at=${after(all, at)}` },
    }),
    { by: 'link' },
  ],
  ['an offset', offset, { by: 'offset', parameter: 'offset' }],
  ['a cursor', cursor, { by: 'cursor', parameter: 'c' }],
  [
    'a cursor in an object',
    ({ c }, all) => ({ body: { rows: from(all, c), next_page: after(all, c) && { c: after(all, c) } } }),
    { by: 'cursor', parameter: 'c' },
  ],
  [
    'a cursor in an odd place',
    ({ c }, all) => ({ body: { rows: from(all, c), go: after(all, c) } }),
    { by: 'cursor', parameter: 'c', next: 'go' },
  ],
  ['the last id', lastId, { by: 'last_id', parameter: 's' }],
  ['pages from 0', pageFrom(0), { by: 'page', parameter: 'page' }],
  ['pages from 1', pageFrom(1), { by: 'page', parameter: 'page' }],
  [
    'pages that end in 404',
    (query, all) => ({
      ...pageFrom(1)(query, all),
      status: Number(query.page) > Math.ceil(all.length / SIZE) ? 404 : 200,
    }),
    { by: 'page', parameter: 'page', first: 1 },
  ],
];

async function list(api: Api, all: Item[], http: object = {}) {
  const server = await serve(({ path, body: sent }, response) => {
    const query = { ...Object.fromEntries(new URL(path, 'http://x').searchParams), ...JSON.parse(sent || '{}') };
    const { body, status = 200, headers } = api(query, all);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  const auth = { type: 'query', name: 'key', secret: 'TOKEN' };
  const {
    code,
    message,
    data = { result: [] },
  } = await runDeclared({ http: { url: `${server.url}/items`, auth, ...http } });
  return {
    code,
    message,
    truncated: data.truncated,
    items: data.result.rows ?? data.result,
    result: data.result,
    received: server.received,
  };
}

test.each(APIS)('a list that is paged by %s is read whole, or to its limit and says so', async (_, api, paging) => {
  const property = fc.asyncProperty(fc.nat(55), fc.integer({ min: 1, max: 60 }), async (length, max_items) => {
    const { items, truncated, message, received } = await list(api, itemsOf(length), {
      paging: { ...paging, max_items },
    });
    expect(items).toEqual(itemsOf(Math.min(length, max_items)));
    expect([truncated, message.includes(`cut short at ${max_items}`)]).toEqual([
      length > max_items,
      length > max_items,
    ]);
    for (const { path } of received) expect(path.split(`key=${encodeURIComponent(TOKEN)}`)).toHaveLength(2);
  });
  await fc.assert(property, {
    seed: 7,
    numRuns: 5,
    examples: [
      [0, 5],
      [34, 34],
      [35, 34],
      [40, 60],
    ],
  });
});

test.each([
  [linked, 'cut short at 17:'],
  [offset, 'cut short at 17 of 40:'],
  [cursor, 'cut short at 17:'],
  [lastId, 'cut short at 17:'],
])('a skill that declares no paging says when it has only the first page (%#)', async (api, said) => {
  expect(await list(api, itemsOf(40), { message: 'Found.' })).toMatchObject({
    truncated: true,
    message: expect.stringContaining(said),
  });
  expect(await list(api, itemsOf(3), { message: 'Found.' })).toMatchObject({ truncated: false, message: 'Found.' });
});

test("an invoice's total and a workflow's next step are not signs of further pages", async () => {
  expect((await list(() => ({ body: { rows: [1], total: 480, next: 'deploy' } }), [])).truncated).toBe(false);
});

test('a merged list keeps what is said of the whole, and nothing of its first page alone', async () => {
  const numbered: Api = ({ page = 0 }, all) => {
    const [number, last] = [Number(page), Number(page) === 2];
    const meta = { kind: 'tickets', ...(!last && { next_page: number + 1 }) };
    return { body: { rows: from(all, number * SIZE), number, last, totalElements: all.length, meta } };
  };
  const { result } = await list(numbered, itemsOf(40), { paging: { by: 'page', parameter: 'page', first: 0 } });
  expect(result).toEqual({ rows: itemsOf(40), totalElements: 40, meta: { kind: 'tickets' } });
});

test('a search pages in its body', async () => {
  const paging = { by: 'cursor', parameter: 'c', in: 'body' };
  const { items } = await list(cursor, itemsOf(40), { method: 'POST', read_only: true, body: { q: 'a' }, paging });
  expect(items).toHaveLength(40);
});

test('a server that ignores the parameter, or whose pages are too large together, gives a list that says so', async () => {
  const paging = { by: 'offset', parameter: 'skip' };
  expect((await list(offset, itemsOf(40), { paging })).message).toContain('17 of 40: the server did not give the next');
  const large = itemsOf(40).map((item) => ({ ...item, text: 'x'.repeat(40_000) }));
  expect((await list(linked, large, { paging: { by: 'link' } })).message).toContain('at 24: a result may have 1 MB');
});

test('a later page that fails fails the call', async () => {
  const api: Api = (query, all) => ({ ...linked(query, all), status: query.at ? 500 : 200 });
  expect(await list(api, itemsOf(40), { paging: { by: 'link' } })).toMatchObject({ code: 502, items: [] });
});

test.each([
  [{ method: 'POST', paging: { by: 'link' } }, 'only for a GET'],
  [{ paging: { by: 'cursor' } }, 'is required'],
  [{ paging: { by: 'link', max_items: 'ten' } }, 'must be a number'],
  [{ styles: { ids: 'comma' } }, 'neither query nor form'],
])('%j is refused when it loads', (http, fix) => {
  expect(() => runDeclared({ http: { url: 'https://api.example.com/', ...http } })).toThrow(fix);
});
