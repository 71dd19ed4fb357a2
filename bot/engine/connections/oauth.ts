/** Getting, refreshing and revoking tokens. It is loaded on use, so a bot without connections never pays for it. */
import * as oauth from 'oauth4webapi';
import type { Connection } from '../../catalog/config/connections.ts';
import { UsageError } from '../../errors.ts';
import { assertAvailable } from './faults.ts';
import { bodyOf, optionsFor, serverOf } from './issuer.ts';
import type { App } from './registration.ts';

export { adviceOn, explain } from './faults.ts';
export { appFor, takesNewApps } from './registration.ts';

export interface Tokens {
  access: string;
  refresh?: string;
  lifetimeMs?: number;
  /** The address that the service vouches for, if it says who signed in. */
  email?: string;
  /** Its id for that account, and a name to show. */
  account?: { id: string; name: string };
}

/** What a sign-in keeps from its start to its callback. */
export interface Attempt {
  app: App;
  state: string;
  verifier: string;
  redirectUri: string;
  scopes: string[];
}

export async function signInUrl(
  connection: Connection,
  { app, state, verifier, redirectUri, scopes }: Attempt,
): Promise<string> {
  const url = new URL(String((await serverOf(connection)).authorization_endpoint));
  if (!/^https?:$/.test(url.protocol)) throw new UsageError('its address for signing in is not a web page');
  const query = {
    // OpenID Connect gives a refresh token only with this.
    ...(scopes.includes('offline_access') && { prompt: 'consent' }),
    ...connection.parameters,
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

function tokensOf(result: oauth.TokenEndpointResponse): Tokens {
  const claims = oauth.getValidatedIdTokenClaims(result);
  return {
    access: result.access_token,
    refresh: result.refresh_token,
    lifetimeMs: result.expires_in ? result.expires_in * 1_000 : undefined,
    email: claims?.email_verified === true ? String(claims.email) : undefined,
    account: claims && {
      id: `${claims.iss} ${claims.sub}`,
      name: String(claims.email ?? claims.preferred_username ?? claims.sub).slice(0, 200),
    },
  };
}
