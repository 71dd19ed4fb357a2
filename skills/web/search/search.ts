import { decodeHTML } from 'entities';
import type { HttpResponse } from 'skillhand/http';
import { codeForStatus, hostAndPort, sendGuarded, withBodyHeaders } from 'skillhand/http';
import { type Call, counted, type Done, excerpt, requiredSetting, SkillError } from 'skillhand/skill';
import { PROVIDERS, type Result } from './providers.ts';

const MAX_ANSWER_BYTES = 5_000_000;
const MAX_SNIPPET_CHARACTERS = 400;

export async function search(query: string, count: number, call: Call): Promise<Done<{ results: Result[] }>> {
  const { name, provider, base, key } = await configured(call);
  const { path, query: pairs, headers, json } = provider.request(query, count, key);
  const url = new URL(base + path);
  url.search = String(new URLSearchParams(pairs));
  const body = json && new Blob([JSON.stringify(json)], { type: 'application/json' });
  const given = { accept: 'application/json', ...headers };
  const request = { url, method: body ? 'POST' : 'GET', headers: body ? withBodyHeaders(given, body) : given, body };
  // The operator chose the server, so it may be a private one.
  const response = await sendGuarded({ ...request, writes: false, staysOnOrigin: true, signal: call.signal }, [
    hostAndPort(url),
  ]);
  if (response.status >= 300) {
    response.discard();
    const fix = [401, 403].includes(response.status) ? ` ${provider.refusal}` : '';
    throw new SkillError(
      codeForStatus(response.status),
      `The search provider, ${name}, answered ${response.status}.${fix}`,
    );
  }

  const { data } = provider.answer.safeParse(await jsonOf(response));
  if (!data)
    throw new SkillError(424, `${url.host} did not answer as ${name} does. Ask the operator to check SEARCH_URL.`);
  if (data.results.length === 0 && data.isDegraded) {
    throw new SkillError(503, `The engines behind ${name} did not answer, so nothing was found. Try again later.`);
  }
  const pages = new Map(
    data.results.filter(({ url }) => /^https?:\/\//.test(url)).map((result) => [result.url, result]),
  );
  const results = [...pages.values()].slice(0, count).map(({ title, url, snippet }) => ({
    title: excerpt(decodeHTML(title)),
    url,
    snippet: excerpt(decodeHTML(snippet), MAX_SNIPPET_CHARACTERS),
  }));
  return { message: `Found ${counted(results.length, 'page')} for "${excerpt(query)}".`, data: { results } };
}

export async function configured(
  call: Call,
): Promise<{ name: string; provider: (typeof PROVIDERS)[string]; base: string; key?: string }> {
  const name = requiredSetting(call, 'SEARCH_PROVIDER').toLowerCase();
  const provider = Object.hasOwn(PROVIDERS, name) ? PROVIDERS[name] : undefined;
  if (!provider) throw new SkillError(412, `SEARCH_PROVIDER must be one of ${Object.keys(PROVIDERS).join(', ')}.`);
  const address = provider.url ? (call.setting('SEARCH_URL') ?? provider.url) : requiredSetting(call, 'SEARCH_URL');
  const base = address.trim().replace(/(\/search)?\/*$/, '');
  if (!/^https?:\/\/[^?#@]+$/.test(base) || !URL.canParse(base)) {
    throw new SkillError(412, 'SEARCH_URL must be an address such as https://search.example.com.');
  }
  return { name, provider, base, key: provider.url && (await call.secret('SEARCH_API_KEY')) };
}

async function jsonOf(response: HttpResponse): Promise<unknown> {
  const bytes = await response.read(MAX_ANSWER_BYTES);
  return new Response(bytes).json().catch(() => undefined);
}
