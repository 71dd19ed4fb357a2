/** Most hosted servers list their tools only to someone who has signed in. For an import, that is the operator. */
import { randomBytes } from 'node:crypto';
import type { Connection } from '../../catalog/config/connections.ts';
import { documentUrl, IMPORT_CALLBACK } from '../../engine/connections/client-documents.ts';
import { serverOf } from '../../engine/connections/issuer.ts';
import { appFor, explain, redeem, revoke, signInUrl, type Tokens } from '../../engine/connections/oauth.ts';
import type { App } from '../../engine/connections/registration.ts';
import { UsageError } from '../../errors.ts';
import { serveLoopback } from '../../homes/local/loopback-server.ts';
import { type Env, publicUrlOf } from '../../homes/local/settings.ts';

const PATIENCE_MS = 5 * 60_000;

/** Gives `use` an access token, which is kept nowhere. `show` gets the address to open. */
export async function whileSignedIn<Result>(
  name: string,
  connection: Connection,
  env: Env,
  show: (url: string) => unknown,
  use: (token: string) => Promise<Result>,
): Promise<Result> {
  const { app, access, refresh = access } = await signInHere(name, connection, env, show);
  try {
    return await use(access);
  } finally {
    // To revoke a token of the team's own app might end the operator's grant to the bot too.
    if (!connection.client_id) await revoke(connection, app, refresh).catch(() => undefined);
  }
}

async function signInHere(
  name: string,
  connection: Connection,
  env: Env,
  show: (url: string) => unknown,
): Promise<Tokens & { app: App }> {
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
    const redirectUri = `http://${listener.host}${id ? `/connect/${name}` : IMPORT_CALLBACK}`;
    const app = id
      ? { client_id: id, client_secret: secret && env[secret] }
      : await ownApp(connection, redirectUri, env);
    const attempt = { app, state, verifier, redirectUri, scopes: connection.scopes };
    show(await signInUrl(connection, attempt));
    return { ...(await redeem(connection, attempt, await arrived)), app };
  } catch (error) {
    arrived.catch(() => undefined);
    return failed(error);
  } finally {
    await listener.close();
  }
}

/** The bot that serves the import's document may not be up yet, so the import registers where it can. */
async function ownApp(connection: Connection, redirectUri: string, env: Env): Promise<App> {
  const canRegister = (await serverOf(connection)).registration_endpoint !== undefined;
  return appFor(connection, redirectUri, canRegister ? undefined : documentUrl('import', publicUrlOf(env)));
}

export function failed(error: unknown): never {
  throw new UsageError(`The sign-in failed, so nothing was written: ${explain(error).reason}.`);
}
