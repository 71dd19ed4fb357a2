/** OAuth on the wire. It is loaded on use, so a bot without connections never pays for it. */
import * as oauth from 'oauth4webapi';
import type { Connection } from '../../catalog/config/connections.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { assertAvailable } from './faults.ts';

export { adviceOn, explain } from './faults.ts';

/** The bot as a service's client: configured, or registered for one sign-in. */
export type App = { client_id: string; client_secret?: string };

export interface Tokens {
  access: string;
  refresh?: string;
  lifetimeMs?: number;
  /** The address that the service vouches for, if it says who signed in. */
  email?: string;
}

/** What a sign-in keeps from its start to its callback. */
export interface Attempt {
  app: App;
  state: string;
  verifier: string;
  redirectUri: string;
}

const TIMEOUT_MS = 8_000;

export async function register(connection: Connection, redirectUri: string): Promise<App> {
  const server = await serverOf(connection);
  if (!server.registration_endpoint)
    throw new UsageError('it registers no apps by itself, so the connection needs a client_id');
  const methods = server.token_endpoint_auth_methods_supported ?? ['client_secret_basic'];
  const metadata = {
    client_name: 'Skillhand',
    application_type: redirectUri.startsWith('http:') ? 'native' : 'web',
    redirect_uris: [redirectUri],
    grant_types: ['authorization_code', 'refresh_token'],
    token_endpoint_auth_method:
      ['none', 'client_secret_post'].find((it) => methods.includes(it)) ?? 'client_secret_basic',
  };
  const response = await oauth.dynamicClientRegistrationRequest(server, metadata, optionsFor(connection));
  // Many servers leave out when the secret expires, which the library insists on.
  const body = { client_secret_expires_at: 0, ...(await bodyOf(response)) };
  const app = await oauth.processDynamicClientRegistrationResponse(
    Response.json(body, { status: response.ok ? 201 : response.status }),
  );
  const isPublic = app.token_endpoint_auth_method === 'none';
  return { client_id: app.client_id, client_secret: isPublic ? undefined : app.client_secret?.toString() };
}

export async function signInUrl(
  connection: Connection,
  { app, state, verifier, redirectUri }: Attempt,
): Promise<string> {
  const { scopes, parameters } = connection;
  const url = new URL(String((await serverOf(connection)).authorization_endpoint));
  if (!/^https?:$/.test(url.protocol)) throw new UsageError('its address for signing in is not a web page');
  const query = {
    // OpenID Connect gives a refresh token only with this.
    ...(scopes.includes('offline_access') && { prompt: 'consent' }),
    ...parameters,
    ...resourceOf(connection),
    ...(scopes.length > 0 && { scope: scopes.join(' ') }),
    ...{ response_type: 'code', client_id: app.client_id, redirect_uri: redirectUri, state },
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url.href;
}

export async function redeem(connection: Connection, attempt: Attempt, query: URLSearchParams): Promise<Tokens> {
  const { app, state, verifier, redirectUri } = attempt;
  const server = await serverOf(connection);
  // With no issuer to compare it to, each connection's own callback address tells the services apart.
  if (!connection.issuer) query.delete('iss');
  const checked = oauth.validateAuthResponse(server, app, query, state);
  const [auth, options] = [authOf(connection, server, app), optionsFor(connection, resourceOf(connection))];
  const response = await oauth.authorizationCodeGrantRequest(
    server,
    app,
    auth,
    checked,
    redirectUri,
    verifier,
    options,
  );
  return tokensOf(await oauth.processAuthorizationCodeResponse(server, app, await asStandard(connection, response)));
}

export async function refresh(connection: Connection, app: App, token: string): Promise<Tokens> {
  const server = await serverOf(connection);
  const options = optionsFor(connection, resourceOf(connection));
  const response = await oauth.refreshTokenGrantRequest(server, app, authOf(connection, server, app), token, options);
  return tokensOf(await oauth.processRefreshTokenResponse(server, app, await asStandard(connection, response)));
}

/** False if the service has no way to. */
export async function revoke(connection: Connection, app: App, token: string): Promise<boolean> {
  const server = await serverOf(connection);
  if (!server.revocation_endpoint) return false;
  const auth = authOf(connection, server, app);
  await oauth.processRevocationResponse(
    await oauth.revocationRequest(server, app, auth, token, optionsFor(connection)),
  );
  return true;
}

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

function authOf(
  { basic_auth: isBasic, issuer }: Connection,
  server: oauth.AuthorizationServer,
  app: App,
): oauth.ClientAuth {
  if (!app.client_secret) return oauth.None();
  const takesBody = !issuer || server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
  if (!(isBasic ?? !takesBody)) return oauth.ClientSecretPost(app.client_secret);
  // The library would also encode a hyphen, and many servers decode nothing here.
  const pair = [app.client_id, app.client_secret].map(encodeURIComponent).join(':');
  return (_server, _client, _body, headers) => headers.set('authorization', `Basic ${btoa(pair)}`);
}

/** The configuration allows plain HTTP only on loopback. */
function optionsFor(
  { issuer, token_url: url = issuer }: Connection,
  additionalParameters = {},
): Pick<oauth.TokenEndpointRequestOptions, 'signal' | 'additionalParameters' | typeof oauth.allowInsecureRequests> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  return { signal, additionalParameters, [oauth.allowInsecureRequests]: url?.startsWith('http:') };
}

function resourceOf({ resource }: Connection): { resource?: string } {
  return resource ? { resource } : {};
}

/** GitHub, among others, refuses with status 200. An ID token cannot be checked without an issuer, and is not read. */
async function asStandard({ issuer }: Connection, response: Response): Promise<Response> {
  const body = await bodyOf(response);
  assertAvailable(response.status);
  if (!response.ok && !body.error) throw new UsageError(`its address for tokens answered ${response.status}`);
  return Response.json(issuer ? body : { ...body, id_token: undefined }, { status: body.error ? 400 : 200 });
}

async function bodyOf(response: Response): Promise<Record<string, unknown>> {
  return Object(await response.json().catch(() => ({})));
}

function tokensOf(result: oauth.TokenEndpointResponse): Tokens {
  const claims = oauth.getValidatedIdTokenClaims(result);
  return {
    access: result.access_token,
    refresh: result.refresh_token,
    lifetimeMs: result.expires_in ? result.expires_in * 1_000 : undefined,
    email: claims?.email_verified === true ? String(claims.email) : undefined,
  };
}
