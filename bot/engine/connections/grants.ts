/**
 * People's own OAuth grants. In the state table:
 *
 *   connection#USER   NAME   a `Grant`
 *
 * A refresh token may work only once, so the one worker that sets `refreshing` uses it, and the others wait.
 */
import { randomUUID } from 'node:crypto';
import { allowsScope, type Connection } from '../../catalog/config/connections.ts';
import { UsageError, WordedError } from '../../errors.ts';
import { say } from '../../language/line.ts';
import { sha256 } from '../../store/files/run-files.ts';
import type { Core } from '../core.ts';
import type { MoreAccess } from '../rights/consent.ts';
import { openValue, type Sealed, sealValue } from '../secrets/sealed.ts';
import type { Tokens } from './oauth.ts';
import type { App } from './registration.ts';

export interface Grant {
  id: string;
  /** The settings that it was given under. Under others it is void, so no token goes to another server. */
  terms: string;
  /** Those settings, by which a grant that is void can still be revoked where it was given. */
  givenUnder?: Connection;
  account?: Tokens['account'];
  /** It took the place of a grant that is not known to be for the same account. */
  mayBeOther?: boolean;
  connectedAt: number;
  /** What its sign-in asked for. It is void too once the operator no longer allows one of these. */
  scopes?: string[];
  /** From then on its access token is not handed out. */
  staleAt?: number;
  refreshing?: { by: string; until: number };
  sealed: Sealed;
}

/** `app` is kept only if it was registered for this sign-in. */
export type Held = Tokens & { app?: App };

/** What may be shown of a grant. One that `isVoid` was given under settings that have changed since. */
export interface GrantView extends Pick<Grant, 'connectedAt' | 'mayBeOther'> {
  name: string;
  account?: string;
  isVoid: boolean;
}

export type Access = { token: string } | 'unconnected' | 'refreshing';

const MARGIN_MS = 60_000;
const REFRESH_MS = 30_000;

export const loadOAuth = (): Promise<typeof import('./oauth.ts')> => import('./oauth.ts');

export function connectionNamed({ config }: Core, name: string): Connection {
  const { connections = {} } = config();
  if (!Object.hasOwn(connections, name)) throw new WordedError(say('connect.unknown', { name }));
  return connections[name] as Connection;
}

export async function configuredApp(core: Core, connection: Connection): Promise<App> {
  const { client_id: id = '', secret } = connection;
  const value = await core.clientSecret(connection);
  if (secret && !value) throw new UsageError(`the secret ${secret} has no value yet`);
  return { client_id: id, client_secret: value };
}

/** Returns the grant that it replaces. */
export async function keepGrant(
  core: Core,
  user: string,
  name: string,
  held: Held,
  scopes?: string[],
): Promise<Grant | undefined> {
  const givenUnder = connectionNamed(core, name);
  const { account } = held;
  const before = await core.state.get<Grant>(keyOf(user), name);
  await core.state.put(keyOf(user), name, {
    ...{ id: randomUUID(), terms: termsOf(givenUnder), givenUnder, connectedAt: core.now(), scopes, account },
    mayBeOther: before && (!account || account.id !== before.account?.id),
    ...sealed(core, user, held),
  } satisfies Grant);
  return before;
}

/** A current access token. Throws if the service cannot be reached to refresh it. */
export async function accessOf(core: Core, user: string, name: string, more?: MoreAccess): Promise<Access> {
  const connection = connectionNamed(core, name);
  const mine = { by: randomUUID(), until: core.now() + REFRESH_MS };
  const isStale = ({ staleAt = Infinity }: Grant): boolean => staleAt <= core.now();
  const isGood = (it?: Grant): it is Grant => holds(it, connection) && (!more || answers(it, connection, more));
  const grant = await core.state.update<Grant>(keyOf(user), name, (it) =>
    isGood(it) && isStale(it) && (it.refreshing?.until ?? 0) <= core.now() ? { ...it, refreshing: mine } : it,
  );
  if (!isGood(grant)) return 'unconnected';
  const held = opened(core, grant);
  if (grant.refreshing?.by !== mine.by) return isStale(grant) ? 'refreshing' : { token: held.access };

  // Whoever has disconnected or signed in again meanwhile is not overwritten.
  const finish = (next: Grant | undefined): Promise<Grant | undefined> =>
    core.state.update<Grant>(keyOf(user), name, (it) => (it?.id === grant.id ? next : it));
  const { refresh, explain, adviceOn } = await loadOAuth();
  let tokens: Tokens | undefined;
  try {
    if (held.refresh)
      tokens = await refresh(connection, held.app ?? (await configuredApp(core, connection)), held.refresh);
  } catch (error) {
    const { code = '', reason } = explain(error);
    const isRevoked = ['invalid_grant', 'bad_refresh_token'].includes(code) || (held.app && code === 'invalid_client');
    if (!isRevoked) {
      await finish({ ...grant, refreshing: undefined });
      throw new WordedError(adviceOn(name, error) ?? say('connect.notRefreshed', { name, reason }));
    }
  }
  const next = tokens && { ...held, ...tokens, refresh: tokens.refresh ?? held.refresh };
  const kept = await finish(next && { ...grant, refreshing: undefined, ...sealed(core, user, next) });
  return kept ? { token: opened(core, kept).access } : 'unconnected';
}

/** What a new sign-in asks for. The person loses nothing that they had allowed. */
export async function scopesToAsk(core: Core, user: string, name: string, more?: MoreAccess): Promise<string[]> {
  const connection = connectionNamed(core, name);
  const grant = await core.state.get<Grant>(keyOf(user), name);
  const had = (holds(grant, connection) && grant.scopes) || [];
  return [...new Set([...connection.scopes, ...had, ...(more?.scopes ?? [])])].filter((it) =>
    allowsScope(connection, it),
  );
}

/** The service has turned this token down, so the next call refreshes it, or asks for a sign-in. */
export async function doubtAccess(core: Core, user: string, name: string, token: string): Promise<void> {
  await core.state.update<Grant>(keyOf(user), name, (it) =>
    it && opened(core, it).access === token ? { ...it, staleAt: 0 } : it,
  );
}

export async function grantsOf(core: Core, user: string): Promise<GrantView[]> {
  const found: GrantView[] = [];
  for await (const { sk: name, value: grant } of core.state.query<Grant>(keyOf(user))) {
    const { connectedAt, account, mayBeOther } = grant;
    const connection = core.config().connections[name];
    found.push({
      name,
      connectedAt,
      account: account?.name,
      mayBeOther,
      isVoid: !connection || !holds(grant, connection),
    });
  }
  return found;
}

export function termsOf({ issuer, token_url, client_id, scopes, resource }: Connection): string {
  return sha256(JSON.stringify([issuer, token_url, client_id, scopes.toSorted(), resource]));
}

function holds(grant: Grant | undefined, connection: Connection): grant is Grant {
  return grant?.terms === termsOf(connection) && (grant.scopes ?? []).every((it) => allowsScope(connection, it));
}

/** A person may have unticked a scope that was asked for, so only a sign-in since the refusal counts. */
function answers({ connectedAt, scopes = [] }: Grant, connection: Connection, more: MoreAccess): boolean {
  return connectedAt > more.since && more.scopes.every((it) => scopes.includes(it) || !allowsScope(connection, it));
}

function sealed(
  core: Core,
  user: string,
  { access, refresh, app, lifetimeMs }: Held,
): Pick<Grant, 'sealed' | 'staleAt'> {
  return {
    sealed: sealValue(core.key, keyOf(user), { access, refresh, app }),
    staleAt: lifetimeMs && core.now() + lifetimeMs - Math.min(MARGIN_MS, lifetimeMs / 2),
  };
}

export function opened({ key }: Core, grant: Grant): Held {
  return openValue(key, grant.sealed) as Held;
}

export function keyOf(user: string): string {
  return `connection#${user}`;
}
