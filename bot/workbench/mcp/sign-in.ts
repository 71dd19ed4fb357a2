/** Most hosted servers list their tools only to someone who has signed in. For an import, that is the operator. */
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  checkResourceAllowed,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
} from '@modelcontextprotocol/client';
import { parseDocument } from 'yaml';
import { type Connection, connectionSchema } from '../../catalog/config/connections.ts';
import { explain, redeem, register, serverOf, signInUrl } from '../../engine/connections/oauth.ts';
import { UsageError } from '../../errors.ts';
import { serveLoopback } from '../../homes/local/loopback-server.ts';
import type { Env } from '../../homes/local/settings.ts';

const ASKING_MS = 30_000;
const PATIENCE_MS = 5 * 60_000;

/** How the server says that people sign in to it. Undefined if it does not say. */
export async function discoverConnection(
  url: string,
  app: Pick<Connection, 'client_id' | 'secret'>,
): Promise<Connection | undefined> {
  const timed = (to: string | URL, init?: RequestInit): Promise<Response> =>
    fetch(to, { ...init, signal: AbortSignal.timeout(ASKING_MS) });
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const refusal = await timed(url, {
    method: 'POST',
    headers,
    body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' }),
  });
  await refusal.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(refusal);
  const said = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, timed).catch(() => undefined);
  const [issuer] = said?.authorization_servers ?? [];
  if (!said || !issuer) return undefined;

  const { resource, scopes_supported: scopes = [] } = said;
  if (!checkResourceAllowed({ requestedResource: url, configuredResource: resource }))
    throw new UsageError(`${url} asks for tokens that are meant for ${resource}, so nobody was signed in.`);
  const { data: connection, error } = connectionSchema.safeParse({
    issuer,
    ...app,
    scopes: scope?.split(' ') ?? scopes,
    resource,
  });
  if (!connection)
    throw new UsageError(`Its sign-in cannot be used: ${error.issues.map((it) => `${it.path} ${it.message}`)}.`);
  const { scopes_supported: known = [] } = await serverOf(connection).catch(failed);
  const staysSignedIn = known.includes('offline_access') ? ['offline_access'] : [];
  return { ...connection, scopes: [...new Set([...connection.scopes, ...staysSignedIn])] };
}

/** Returns an access token, which is kept nowhere. `show` gets the address to open. */
export async function signInHere(
  name: string,
  connection: Connection,
  env: Env,
  show: (url: string) => unknown,
): Promise<string> {
  const { client_id: id, secret } = connection;
  if (secret && !env[secret]) throw new UsageError(`${secret} is not set. Set it in .env, and import again.`);
  const [state = '', verifier = ''] = [32, 32].map((bytes) => randomBytes(bytes).toString('base64url'));
  let arrive = (_: URLSearchParams): void => {};
  const listener = await serveLoopback(async ({ url = '' }, response) => {
    const query = new URLSearchParams(url.replace(/^[^?]*/, ''));
    if (query.get('state') !== state) return void response.writeHead(404).end();
    response.setHeader('content-type', 'text/plain').end('You can close this page, and go back to the terminal.');
    arrive(query);
  });
  const arrived = new Promise<URLSearchParams>((resolve, reject) => {
    arrive = resolve;
    setTimeout(reject, PATIENCE_MS, new Error('nobody signed in within five minutes')).unref();
  });
  try {
    const redirectUri = `http://${listener.host}/connect/${name}`;
    const app = id ? { client_id: id, client_secret: secret && env[secret] } : await register(connection, redirectUri);
    const attempt = { app, state, verifier, redirectUri };
    show(await signInUrl(connection, attempt));
    return (await redeem(connection, attempt, await arrived)).access;
  } catch (error) {
    arrived.catch(() => undefined);
    return failed(error);
  } finally {
    await listener.close();
  }
}

/** The team's comments and order stay. */
export function saveConnection(dir: string, name: string, { parameters: _, ...connection }: Connection): void {
  const path = join(dir, 'skillhand.yaml');
  const document = parseDocument(existsSync(path) ? readFileSync(path, 'utf8') : '');
  if (!document.get('connections')) document.set('connections', document.createNode({}));
  document.setIn(['connections', name], document.createNode(connection));
  writeFileSync(path, document.toString());
}

function failed(error: unknown): never {
  throw new UsageError(`The sign-in failed, so nothing was written: ${explain(error).reason}.`);
}
