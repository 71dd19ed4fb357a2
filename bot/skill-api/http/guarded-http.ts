import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { SkillError } from '../define-skill.ts';
import { checkAddresses } from './address-guard.ts';
import { exchange, type HttpRequest, type HttpResponse } from './exchange.ts';

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Any other header might be a credential, such as `X-Api-Key`. */
const HEADERS_FOR_ANY_ORIGIN = ['accept', 'accept-language', 'user-agent'];

export type Resolver = (host: string) => Promise<LookupAddress[]>;

const systemResolver: Resolver = (host) => lookup(host, { all: true });

export function parseWebUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new SkillError(400, 'Only full addresses that start with http:// or https:// can be opened.');
  }
  if (url.username || url.password) {
    throw new SkillError(400, 'The address holds a user name or password, which only web.http_request can send.');
  }
  return url;
}

/** Sends a request that reaches only public addresses and those in `allowed`, whatever DNS or a redirect says. */
export async function sendGuarded(
  first: HttpRequest,
  allowed: string[],
  resolve: Resolver = systemResolver,
): Promise<HttpResponse> {
  let request = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await exchange(request, await checkedAddresses(request.url, allowed, resolve));
    const { location } = response.headers;
    const mayFollow = !request.writes && request.body === undefined;
    if (!mayFollow || !location || !REDIRECTS.includes(response.status)) return response;
    if (request.staysOnOrigin && URL.parse(location, request.url.href)?.origin !== request.url.origin) return response;
    response.discard();
    request = redirected(request, parseWebUrl(location, request.url));
  }
  throw new SkillError(424, `${first.url.host} redirected more than ${MAX_REDIRECTS} times.`);
}

/** Keeps another server's 4xx, and turns its other failures into a code that says the fault is not the skill's. */
export function codeForStatus(status: number): number {
  if (status >= 500) return 502;
  return status >= 400 ? status : 424;
}

async function checkedAddresses(url: URL, allowed: string[], resolve: Resolver): Promise<LookupAddress[]> {
  const found = await resolve(url.hostname.replace(/^\[|\]$/g, '')).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code === 'ENOTFOUND') throw new SkillError(404, `There is no host named ${url.hostname}.`);
    throw new SkillError(502, `The address of ${url.hostname} could not be looked up (${cause.code}).`);
  });
  const addresses = found.map(({ address }) => address);
  checkAddresses(url, addresses, allowed);
  return found;
}

function redirected(request: HttpRequest, url: URL): HttpRequest {
  if (url.origin === request.url.origin) return { ...request, url };
  const harmless = Object.entries(request.headers).filter(([name]) => HEADERS_FOR_ANY_ORIGIN.includes(name));
  return { ...request, url, headers: Object.fromEntries(harmless) };
}
