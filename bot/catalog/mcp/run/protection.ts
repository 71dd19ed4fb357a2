/** What a remote server says about signing in to it. All of it is the server's own word. */
import {
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  type FetchLike,
  InsufficientScopeError,
} from '@modelcontextprotocol/client';
import type { Challenge } from '../mailbox.ts';
import { causesOf, statusOf } from './session.ts';

export interface Protection {
  resource: string;
  issuers: string[];
  scopes: string[];
}

const ASKING_MS = 5_000;
/** As RFC 6749 spells them, and few enough to be read by the person who is asked. */
const SCOPES = /^(?=.{1,1500}$)[!#-[\]-~]+( [!#-[\]-~]+)*$/;

/** Undefined if it does not say. No credential is sent. */
export async function protectionOf(url: string, ask: FetchLike): Promise<Protection | undefined> {
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'tools/list' });
  const refusal = await ask(url, { method: 'POST', headers, body });
  await refusal.body?.cancel();
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(refusal);
  const said = await discoverOAuthProtectedResourceMetadata(url, { resourceMetadataUrl }, ask).catch(() => undefined);
  const { authorization_servers: issuers = [], scopes_supported: scopes = [] } = said ?? {};
  return said && issuers.length > 0
    ? { resource: said.resource, issuers, scopes: scope?.split(' ') ?? scopes }
    : undefined;
}

/** The scopes that a 403 asks for, if it names any. */
export function scopesWanted(error: unknown): string[] | undefined {
  const wanted = causesOf(error).find((it) => it instanceof InsufficientScopeError)?.requiredScope ?? '';
  return SCOPES.test(wanted) ? wanted.split(' ') : undefined;
}

/** In a call nobody is watching, so the server cannot send us to any other host to find out. */
export async function challengeIn(error: unknown, url: string): Promise<Challenge | undefined> {
  const scopes = scopesWanted(error);
  if (scopes) return { scopes };
  if (statusOf(error) !== 401) return undefined;
  const signal = AbortSignal.timeout(ASKING_MS);
  const said = await protectionOf(url, async (to, init) =>
    new URL(to).origin === new URL(url).origin ? fetch(to, { ...init, signal, redirect: 'manual' }) : Response.error(),
  ).catch(() => undefined);
  return said && { issuers: said.issuers.slice(0, 10).map((it) => it.slice(0, 300)) };
}
