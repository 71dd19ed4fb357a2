import { runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import skill from '../../../skills/web/search/skill.ts';
import { serve } from '../../support/loopback-server.ts';

async function search(provider: string, answer: unknown, status = 200) {
  const server = await serve((_, response) => response.writeHead(status).end(JSON.stringify(answer)));
  const key = provider === 'searxng' ? {} : { SEARCH_API_KEY: 'key' };
  const env = { SEARCH_PROVIDER: provider, SEARCH_URL: `${server.url}/`, ...key };
  return { ...(await runSkill(skill, { query: '客服 & more', count: 2 }, { env })), received: server.received };
}

const hits = (field: string) =>
  ['javascript:x', 'https://a.example/', 'https://a.example/', 'https://b.example/', 'https://c.example/'].map(
    (url) => ({ url, title: 'Q&amp;A', [field]: 'Words' }),
  );
const QUERY = 'q=%E5%AE%A2%E6%9C%8D+%26+more';

test.each([
  ['searxng', { results: hits('content') }, { method: 'GET', path: `/search?${QUERY}&format=json` }],
  [
    'brave',
    { web: { results: hits('description') } },
    { path: `/res/v1/web/search?${QUERY}&count=2&text_decorations=false`, headers: { 'x-subscription-token': 'key' } },
  ],
  [
    'tavily',
    { results: hits('content') },
    { method: 'POST', body: '{"query":"客服 & more","max_results":2}', headers: { authorization: 'Bearer key' } },
  ],
])('%s is asked in its own way, and gives distinct pages', async (provider, answer, request) => {
  const { data, received } = await search(provider, answer);
  expect(received).toMatchObject([request]);
  expect(data.results).toEqual(
    ['a', 'b'].map((at) => ({ title: 'Q&A', url: `https://${at}.example/`, snippet: 'Words' })),
  );
});

test.each([
  ['searxng', {}, 403, 403, 'add json to search.formats'],
  ['searxng', { results: [], unresponsive_engines: [['brave', 'timeout']] }, 200, 503, 'did not answer'],
  ['searxng', 'a page', 200, 424, 'check SEARCH_URL'],
  ['tavily', {}, 401, 401, 'check SEARCH_API_KEY'],
  ['brave', { type: 'search' }, 200, 200, 'Found 0 pages'],
  ['bing', {}, 200, 412, 'one of searxng, brave, tavily'],
])('the reply is true when %s answers %j', async (provider, answer, status, code, words) => {
  expect(await search(provider, answer, status)).toMatchObject({ code, message: expect.stringContaining(words) });
});
