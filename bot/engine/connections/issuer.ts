/** Where a connection's server is, and what every request to it has in common. */
import * as oauth from 'oauth4webapi';
import type { Connection } from '../../catalog/config/connections.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { assertAvailable } from './faults.ts';

const TIMEOUT_MS = 8_000;

const discovered = new WeakMap<Connection, oauth.AuthorizationServer>();

export async function serverOf(connection: Connection): Promise<oauth.AuthorizationServer> {
  const { issuer, authorize_url = '', token_url, revoke_url } = connection;
  if (!issuer) {
    return {
      issuer: authorize_url,
      authorization_endpoint: authorize_url,
      token_endpoint: token_url,
      revocation_endpoint: revoke_url,
    };
  }
  const server = discovered.get(connection) ?? (await discover(new URL(issuer)));
  discovered.set(connection, server);
  return server;
}

/** The places in which OAuth and OpenID Connect put it, in the order that MCP gives. */
async function discover(issuer: URL): Promise<oauth.AuthorizationServer> {
  const path = issuer.pathname.replace(/\/$/, '');
  const places = [
    `/.well-known/oauth-authorization-server${path}`,
    `/.well-known/openid-configuration${path}`,
    `${path}/.well-known/openid-configuration`,
  ];
  let worst = 0;
  for (const place of new Set(places)) {
    const response = await fetch(issuer.origin + place, {
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok && /json/.test(response.headers.get('content-type') ?? ''))
      return oauth.processDiscoveryResponse(issuer, response).catch((error) => {
        throw new UsageError(`what ${issuer.href} publishes does not fit: ${messageOf(error)}`);
      });
    worst = Math.max(worst, response.status);
    await response.body?.cancel();
  }
  assertAvailable(worst);
  throw new UsageError(`${issuer.href} does not publish its OAuth addresses`);
}

/** The configuration allows plain HTTP only on loopback. */
export function optionsFor(
  { issuer, token_url: url = issuer }: Connection,
  additionalParameters = {},
): Pick<oauth.TokenEndpointRequestOptions, 'signal' | 'additionalParameters' | typeof oauth.allowInsecureRequests> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  return { signal, additionalParameters, [oauth.allowInsecureRequests]: url?.startsWith('http:') };
}

export async function bodyOf(response: Response): Promise<Record<string, unknown>> {
  return Object(await response.json().catch(() => ({})));
}
