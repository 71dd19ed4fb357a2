/** How the bot becomes a client of a service at which the team has registered no app. */
import * as oauth from 'oauth4webapi';
import type { Connection } from '../../catalog/config/connections.ts';
import { UsageError } from '../../errors.ts';
import { clientMetadata } from './client-documents.ts';
import { bodyOf, optionsFor, serverOf } from './issuer.ts';

/** The bot as a service's client: configured, or made for one sign-in. */
export type App = { client_id: string; client_secret?: string };

/** It is the address of its `document`, if the service reads those. Otherwise it registers. */
export async function appFor(connection: Connection, redirectUri: string, document?: string): Promise<App> {
  const server = await serverOf(connection);
  const readsDocuments = readsDocument(connection, server);
  if (readsDocuments && document) return { client_id: document };
  if (server.registration_endpoint) return register(connection, server, redirectUri);
  const orElse = readsDocuments ? ', or the bot an https:// address in SKILLHAND_PUBLIC_URL' : '';
  throw new UsageError(`it registers no apps by itself, so the connection needs a client_id${orElse}`);
}

/** Throws if the issuer cannot be discovered. */
export async function takesNewApps(connection: Connection): Promise<boolean> {
  const server = await serverOf(connection);
  return server.registration_endpoint !== undefined || readsDocument(connection, server);
}

function readsDocument(connection: Connection, server: oauth.AuthorizationServer): boolean {
  return connection.client_document !== false && server.client_id_metadata_document_supported === true;
}

async function register(connection: Connection, server: oauth.AuthorizationServer, redirectUri: string): Promise<App> {
  const methods = server.token_endpoint_auth_methods_supported ?? ['client_secret_basic'];
  const metadata = {
    ...clientMetadata([redirectUri]),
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
