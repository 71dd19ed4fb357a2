import { allowsScope, type Connection } from '../../catalog/config/connections.ts';
import { loadConfig } from '../../catalog/config/load-config.ts';
import type { Server } from '../../catalog/mcp/file.ts';
import { UsageError } from '../../errors.ts';
import type { Settings } from '../../homes/local/settings.ts';
import { discoverConnection, followIssuer } from './connection.ts';
import { type Listing, ListRefusedError, listTools } from './list-tools.ts';
import { whileSignedIn } from './sign-in.ts';

export interface SignInOptions {
  connection?: string;
  secret?: string[];
  clientId?: string;
  clientSecret?: string;
}

/** The connection that a listing took, if skillhand.yaml lacks it or has it as it was `before`. */
export interface Found {
  name: string;
  connection: Connection;
  before?: Connection;
}

/** Gets the address to open, and what the sign-in is for. */
export type Opener = (url: string, found: Found) => unknown;

const MAX_SIGN_INS = 3;

/** Lists a server's tools. If it refuses the operator's token, and then names another issuer or scope, they sign in again. */
export async function listSigningIn(
  server: Server,
  settings: Settings,
  { connection: given, secret: [secret] = [], clientId, clientSecret }: SignInOptions,
  open: Opener,
): Promise<Listing & { found?: Found }> {
  const { url = '', domain, uses } = server;
  const name = uses.connection ?? domain;
  const { connections } = loadConfig(settings.dir);
  const before = Object.hasOwn(connections, name) ? connections[name] : undefined;
  if (given && !before) throw new UsageError(`There is no connection ${given} in skillhand.yaml.`);
  const list = (token?: string): Promise<Listing | ListRefusedError> =>
    listTools(server, settings, token).catch((error) =>
      error instanceof ListRefusedError && url && !server.auth && !secret ? error : Promise.reject(error),
    );

  let answer = await list(given && secret && settings.env[secret]);
  if (!(answer instanceof ListRefusedError)) return answer;
  // Another server's tokens must not go to this one only because the names are alike.
  if (before && !uses.connection)
    throw new UsageError(
      `The server asks for a sign-in. If the connection ${name} is its own, add --connection ${name}.`,
    );
  let connection = await (before
    ? followIssuer(url, name, before)
    : discoverConnection(url, { client_id: clientId, secret: clientSecret }));
  for (let count = 0; connection && count < MAX_SIGN_INS; count++) {
    const found = { name, connection, before };
    answer = await whileSignedIn(name, connection, settings.env, (link) => open(link, found), list);
    if (!(answer instanceof ListRefusedError)) return { ...answer, found: connection === before ? undefined : found };
    const next = widened(await followIssuer(url, name, connection), answer.scopes);
    connection = next === connection ? undefined : next;
  }
  throw answer;
}

function widened(connection: Connection, wanted: string[]): Connection {
  const added = wanted.filter((it) => !connection.scopes.includes(it));
  const isAllowed = added.length > 0 && added.every((it) => allowsScope(connection, it));
  return isAllowed ? { ...connection, scopes: [...connection.scopes, ...added] } : connection;
}
