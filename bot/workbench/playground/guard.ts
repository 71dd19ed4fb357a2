import { isIP } from 'node:net';
import type { Request, RequestHandler } from 'express';

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

/** The page has no sign-in, so this is all that keeps other sites in the same browser from using it. */
export function ownOriginOnly(host: string): RequestHandler {
  return (request, response, next) => {
    response.set(HEADERS);
    if (!isOwnHost(request.hostname ?? '', host)) {
      response.status(403).type('text').send('Open the playground at localhost or by its IP address.');
    } else if (!isOwnPage(request)) {
      response.status(403).type('text').send('Only the playground page may make this request.');
    } else {
      next();
    }
  };
}

/** Another site can point a name of its own at this machine, but never an address. */
function isOwnHost(hostname: string, host: string): boolean {
  return hostname === 'localhost' || hostname === host || isIP(hostname.replace(/^\[|\]$/g, '')) !== 0;
}

function isOwnPage(request: Request): boolean {
  const origin = request.get('origin');
  if (origin !== undefined || request.method !== 'GET') return origin === `http://${request.get('host')}`;
  const site = request.get('sec-fetch-site') ?? 'none';
  return request.path === '/' || site === 'none' || site === 'same-origin';
}
