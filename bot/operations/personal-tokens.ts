/**
 * Personal tokens, by which an MCP client acts as a person. In the state table, where each lapses as it expires:
 *
 *   tokens   ID   a `Stored`
 *
 * A token is 256 random bits, so a plain hash keeps it. Its id is the start of that hash.
 */
import { randomBytes } from 'node:crypto';
import { isAdmin } from '../engine/rights/rights.ts';
import { UsageError } from '../errors.ts';
import { say } from '../language/line.ts';
import { sha256 } from '../store/files/run-files.ts';
import type { StateStore } from '../store/state/state-store.ts';
import { type Acting, rightsOf } from './actor.ts';
import { putOnRecord } from './put-on-record.ts';

/** All that is ever shown of a token again. Times are ISO 8601. */
export interface TokenView {
  id: string;
  user: string;
  name?: string;
  created_at: string;
  expires_at: string;
}

type Stored = TokenView & { hash: string };

const TOKENS = 'tokens';
const DAYS = { usual: 90, most: 365 };
const MAX_PER_PERSON = 10;
const MAX_NAME_LENGTH = 60;

/** Only the operator makes one for someone else. This is the only time that `token` is known. */
export async function createToken(
  acting: Acting,
  wish: { user?: string; days?: string; name?: string },
): Promise<TokenView & { token: string }> {
  const { core } = acting;
  await checkPrivate(acting);
  const user = await holderOf(acting, wish.user);
  const days = Number(wish.days ?? DAYS.usual);
  if (!(days > 0 && days <= DAYS.most)) throw new UsageError(say('token.days', { most: DAYS.most }));
  if ((wish.name ?? '').length > MAX_NAME_LENGTH) throw new UsageError(say('token.name', { most: MAX_NAME_LENGTH }));
  if ((await tokensOf(core.state, user)).length >= MAX_PER_PERSON)
    throw new UsageError(say('token.tooMany', { most: MAX_PER_PERSON }));

  const token = `skh_${randomBytes(32).toString('hex')}`;
  const hash = sha256(token);
  const expiresAt = core.now() + Math.round(days * 86_400_000);
  const times = { created_at: new Date(core.now()).toISOString(), expires_at: new Date(expiresAt).toISOString() };
  const view = { id: idOf(hash), user, name: wish.name, ...times };
  await core.state.put(TOKENS, view.id, { ...view, hash } satisfies Stored, { expiresAt });
  const { id, expires_at } = view;
  await putOnRecord(acting, 'token.create', { id, user, expires_at }, `Made a token for ${user}: ${id}.`);
  core.log.info({ token_id: id, user, by: acting.actor.user }, 'Token created');
  return { ...view, token };
}

/** A person's own. An admin has everyone's. */
export async function tokens(acting: Acting, user?: string): Promise<TokenView[]> {
  await checkPrivate(acting);
  return (await manageable(acting)).filter((it) => user === undefined || it.user === user);
}

/** Takes a token's id, or the token itself, which is all that its finder has. */
export async function revokeToken(acting: Acting, given: string): Promise<TokenView> {
  const id = given.startsWith('skh_') ? idOf(sha256(given)) : given;
  const found = (await manageable(acting)).find((it) => it.id === id);
  if (!found) throw new UsageError(say('token.unknown', { id }));
  await acting.core.state.delete(TOKENS, id);
  await putOnRecord(acting, 'token.revoke', { id, user: found.user }, `Revoked a token of ${found.user}: ${id}.`);
  acting.core.log.info({ token_id: id, user: found.user, by: acting.actor.user }, 'Token revoked');
  return found;
}

export async function findToken(state: StateStore, token: string): Promise<TokenView | undefined> {
  const hash = sha256(token);
  const stored = await state.get<Stored>(TOKENS, idOf(hash));
  return stored?.hash === hash ? viewOf(stored) : undefined;
}

/** Oldest first. */
export async function tokensOf(state: StateStore, user?: string): Promise<TokenView[]> {
  const found: TokenView[] = [];
  for await (const { value } of state.query<Stored>(TOKENS))
    if ((user ?? value.user) === value.user) found.push(viewOf(value));
  return found.sort((a, b) => a.created_at.localeCompare(b.created_at));
}

export async function revokeTokensOf(state: StateStore, user: string): Promise<void> {
  for (const { id } of await tokensOf(state, user)) await state.delete(TOKENS, id);
}

async function manageable(acting: Acting): Promise<TokenView[]> {
  const { policy, asker } = await rightsOf(acting);
  return tokensOf(acting.core.state, isAdmin(policy, asker.person) ? undefined : asker.person.id);
}

async function checkPrivate(acting: Acting): Promise<void> {
  await rightsOf(acting);
  if (!acting.actor.isPrivate) throw new UsageError(say('token.notPrivate'));
}

/** Without a workspace to ask, an id is taken on trust. Each use asks Slack who its holder is. */
async function holderOf({ core, actor }: Acting, named: string | undefined): Promise<string> {
  if (actor.via !== 'cli') {
    if (named !== undefined && named !== actor.user) throw new UsageError(say('token.onlyOwn'));
    return actor.user;
  }
  const ids = named && !named.startsWith('@') ? await core.directory.idsOf(named) : undefined;
  const user = ids && (ids[0] ?? named);
  if (user && /^[UW][A-Z0-9]+$/.test(user)) return user;
  throw new UsageError(
    `${named ? `"${named}" is nobody in Slack. ` : ''}Give --user a Slack user id, such as U024BE7LH.`,
  );
}

function idOf(hash: string): string {
  return `t${hash.slice(0, 12)}`;
}

function viewOf({ hash: _, ...view }: Stored): TokenView {
  return view;
}
