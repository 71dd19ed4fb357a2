import { z } from 'skillhand/skill';

export interface Result {
  title: string;
  url: string;
  snippet: string;
}

interface Provider {
  /** Absent for one that each team hosts for itself. */
  url?: string;
  /** What to check when it answers 401 or 403. */
  refusal: string;
  /** `key` is absent exactly when `url` is. */
  request(
    query: string,
    count: number,
    key?: string,
  ): { path: string; query?: Record<string, string>; headers?: Record<string, string>; json?: object };
  /** `isDegraded` when some of the engines behind it did not answer. */
  answer: z.ZodType<{ results: Result[]; isDegraded?: boolean }>;
}

const text = z.string().catch('');
const hit = z.object({ title: text, url: text, content: text, description: text });
const hits = z.array(
  hit.transform(({ title, url, content, description }) => ({ title, url, snippet: content || description })),
);
const CHECK_KEY = 'Ask the operator to check SEARCH_API_KEY.';

export const PROVIDERS: Record<string, Provider> = {
  searxng: {
    refusal: 'Ask the operator to add json to search.formats in its settings.yml, and to let the bot past its limiter.',
    request: (q) => ({ path: '/search', query: { q, format: 'json' } }),
    answer: z
      .object({ results: hits, unresponsive_engines: z.array(z.unknown()).default([]) })
      .transform(({ results, unresponsive_engines: silent }) => ({ results, isDegraded: silent.length > 0 })),
  },
  brave: {
    url: 'https://api.search.brave.com',
    refusal: CHECK_KEY,
    request: (q, count, key = '') => ({
      path: '/res/v1/web/search',
      query: { q, count: String(count), text_decorations: 'false' },
      headers: { 'x-subscription-token': key },
    }),
    // With nothing found, it leaves `web` out.
    answer: z.object({ web: z.object({ results: hits }).default({ results: [] }) }).transform(({ web }) => web),
  },
  tavily: {
    url: 'https://api.tavily.com',
    refusal: CHECK_KEY,
    request: (query, count, key) => ({
      path: '/search',
      headers: { authorization: `Bearer ${key}` },
      json: { query, max_results: count },
    }),
    answer: z.object({ results: hits }),
  },
};
