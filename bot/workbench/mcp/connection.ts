/** The connection by which people sign in to a server: found, checked against the server's word, and written down. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { checkResourceAllowed } from '@modelcontextprotocol/client';
import { parseDocument } from 'yaml';
import { type Connection, connectionSchema, isIssuerAmong } from '../../catalog/config/connections.ts';
import { type Protection, protectionOf } from '../../catalog/mcp/run/protection.ts';
import { serverOf } from '../../engine/connections/issuer.ts';
import { UsageError } from '../../errors.ts';
import { failed } from './sign-in.ts';

const ASKING_MS = 30_000;

/** How the server says that people sign in to it. Undefined if it does not say. */
export async function discoverConnection(
  url: string,
  app: Pick<Connection, 'client_id' | 'secret'>,
): Promise<Connection | undefined> {
  const said = (await ask(url)) ?? (await asOwnIssuer(url));
  // The team's own app may be good for much besides this server, so there the team names each scope.
  return said && connectionTo(url, said, app.client_id ? app : { more_scopes: ['*'] });
}

/**
 * The connection itself, unless the server has moved to another issuer. An app belongs to its issuer, and a connection
 * that is not for this server alone has other users. So only one that has neither follows.
 */
export async function followIssuer(url: string, name: string, connection: Connection): Promise<Connection> {
  const said = await ask(url);
  if (!said || isIssuerAmong(connection, said.issuers)) return connection;
  if (!connection.client_id && connection.resource === said.resource) return connectionTo(url, said, connection);
  const fix = connection.client_id ? 'Register an app there, and give it' : 'Give the server';
  throw new UsageError(
    `${url} signs people in at ${said.issuers[0]}, but the connection ${name} is for ${connection.issuer}. Nothing was written. ${fix} a connection in skillhand.yaml.`,
  );
}

/** Only what differs from `before` is written, so the team's comments and order stay. */
export function saveConnection(dir: string, name: string, connection: Connection, before?: Connection): void {
  const path = join(dir, 'skillhand.yaml');
  const document = parseDocument(existsSync(path) ? readFileSync(path, 'utf8') : '');
  if (!document.get('connections')) document.set('connections', document.createNode({}));
  const had: Record<string, unknown> = before ?? { parameters: {} };
  for (const [key, value] of Object.entries(connection))
    if (!isDeepStrictEqual(value, had[key])) document.setIn(['connections', name, key], document.createNode(value));
  writeFileSync(path, document.toString());
}

function ask(url: string): Promise<Protection | undefined> {
  return protectionOf(url, (to, init) => fetch(to, { ...init, signal: AbortSignal.timeout(ASKING_MS) }));
}

/** Under the revision of 2025-03-26 a server names no issuer, and is its own. */
async function asOwnIssuer(url: string): Promise<Protection | undefined> {
  const { origin } = new URL(url);
  const connection = connectionSchema.safeParse({ issuer: origin }).data;
  const isIssuer = connection && (await serverOf(connection).catch(() => undefined));
  return isIssuer && { resource: url, issuers: [origin], scopes: [] };
}

async function connectionTo(
  url: string,
  { issuers: [issuer], scopes, resource }: Protection,
  kept: Partial<Connection>,
): Promise<Connection> {
  if (!checkResourceAllowed({ requestedResource: url, configuredResource: resource }))
    throw new UsageError(`${url} asks for tokens that are meant for ${resource}, so nobody was signed in.`);
  const { data: connection, error } = connectionSchema.safeParse({ ...kept, issuer, scopes, resource });
  if (!connection)
    throw new UsageError(`Its sign-in cannot be used: ${error.issues.map((it) => `${it.path} ${it.message}`)}.`);
  const { scopes_supported: known = [] } = await serverOf(connection).catch(failed);
  const staysSignedIn = known.includes('offline_access') ? ['offline_access'] : [];
  return { ...connection, scopes: [...new Set([...connection.scopes, ...staysSignedIn])] };
}
