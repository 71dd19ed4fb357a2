import { defineSkill, z } from 'skillhand/skill';

export default defineSkill({
  version: '1.0.0',
  display_name: 'Search the web',
  description: 'Searches the public web, and returns the title, address and a snippet of each page found.',
  not_for: "The team's own documents (knowledge.search_knowledge), or reading a known page (web.page_read).",
  keywords: ['web search', 'google', 'look up online', 'internet', 'latest news', '网上搜索', '上网查', '搜索引擎'],
  patterns: [
    '^(?:search (?:the web|the internet|online) for|web search:?|google) (?<query>.+)$',
    String.raw`^(?:在?网上|上网)(?:搜索|搜|查)(?:一下)?[:：]?\s*(?<query>.+)$`,
  ],
  examples: [
    'search the web for help desk software pricing',
    'look up online what changed in the latest Node release',
    '上网查一下客服系统的价格',
  ],
  runbook:
    'The query leaves the company, so put nothing private in it. Read a result with web.page_read before relying on it.',
  limits: '20 results, through SearXNG, Brave or Tavily.',
  input: z.object({
    query: z.string().trim().min(1).max(400).describe('What to search for.'),
    count: z.int().min(1).max(20).default(8).describe('The most results to return.'),
  }),
  output: z.object({ results: z.array(z.object({ title: z.string(), url: z.string(), snippet: z.string() })) }),
  aliases: { query: ['q', 'text'], count: ['limit', 'max_results'] },
  effect: 'none',
  // The key buys searches of public pages, and opens nothing private.
  permission: 'member',
  timeout_ms: 30_000,
  memory_mb: 256,
  max_files: 0,
  uses: { network: 'internet', env: ['SEARCH_PROVIDER', 'SEARCH_URL'], secrets: ['SEARCH_API_KEY'] },
  requires: ['SEARCH_PROVIDER'],
  packages: ['entities', 'mime-types'],
  warm: () => import('./search.ts'),
  run: async ({ query, count }, call) => (await import('./search.ts')).search(query, count, call),
  health: async (call) => void (await (await import('./search.ts')).configured(call)),
});
