import { type ConversationsInfoResponse, LogLevel, type UsersInfoResponse, WebAPIPlatformError } from '@slack/web-api';
import { LRUCache } from 'lru-cache';
import type { Channel, Directory, Person } from '../engine/people/directory.ts';
import { BEFORE_ACK_MS, PacedClient, patiently, WHOLE_WINDOW_MS } from './pacing.ts';

export interface SlackAccess {
  token: string;
  /** Ends in `/api/`. For GovSlack or a test server. */
  apiUrl?: string;
}

interface Identity {
  botUserId: string;
  botId: string;
  teamId: string;
  enterpriseId?: string;
}

/** A change of rights takes hold within this time. */
const FRESH_MS = 60_000;
const LISTED_MS = 600_000;

/** Slack's code for a refused call. Undefined for a fault on the way. */
export function slackErrorOf(error: unknown): string | undefined {
  return error instanceof WebAPIPlatformError ? error.data.error : undefined;
}

/** The workspace that the bot is installed in: its Web API, and who and what is in it. */
export class Workspace implements Directory {
  readonly client: PacedClient;
  readonly access: SlackAccess;
  readonly #identity = remembered(() => this.#fetchIdentity(), 0);
  readonly #groups = remembered(() => this.#fetchGroups(), FRESH_MS);
  readonly #user = remembered((user) => this.#fetchUser(user), FRESH_MS);
  /** Empty for a channel that the bot cannot see. */
  readonly conversation = remembered((channel) => this.#fetchConversation(channel), FRESH_MS);
  /** The people who can be written to. Listing them takes a call for each thousand. */
  readonly everyone = remembered(() => this.#fetchEveryone(), LISTED_MS);
  readonly publicChannels = remembered(() => this.#fetchPublicChannels(), FRESH_MS);
  readonly directMessagesOf = remembered((user) => this.#openDirectMessages(user), 0);

  constructor(access: SlackAccess) {
    this.access = access;
    // The client's own retries would post twice. The outbox retries, and looks in the thread first.
    this.client = new PacedClient(access.token, {
      slackApiUrl: access.apiUrl,
      timeout: 30_000,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      logLevel: LogLevel.ERROR,
    });
  }

  identity(): Promise<Identity> {
    return this.#identity('self');
  }

  /** Whether a URL from a payload may be given the token or an answer. */
  trusts(url: string): boolean {
    if (!URL.canParse(url)) return false;
    const { protocol, hostname, origin } = new URL(url);
    if (this.access.apiUrl && origin === new URL(this.access.apiUrl).origin) return true;
    return protocol === 'https:' && /(^|\.)slack(-gov)?\.com$/.test(hostname);
  }

  /** The conversation to post or upload in. A user id stands for the bot's direct messages with that person. */
  async conversationOf(id: string): Promise<string> {
    return /^[UW]/.test(id) ? this.directMessagesOf(id) : id;
  }

  async #openDirectMessages(user: string): Promise<string> {
    return (await this.client.conversations.open({ users: user })).channel?.id ?? user;
  }

  /** Every page of a list. Once it has begun it waits out a rate limit, or a long list would never be got through. */
  async all<Item>(method: string, key: string, options: object): Promise<Item[]> {
    const pages: Item[][] = [];
    let cursor: string | undefined;
    do {
      const asked = { limit: 999, ...options, cursor };
      const page = await patiently(() => this.client.apiCall(method, asked), cursor ? WHOLE_WINDOW_MS : 0);
      pages.push(Reflect.get(page, key) ?? []);
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return pages.flat();
  }

  async idsOf(name: string): Promise<string[] | undefined> {
    if (name.startsWith('@')) return (await this.#groups('all')).find(({ handle }) => name === `@${handle}`)?.users;
    if (!name.includes('@') && !/^[UW][A-Z0-9]+$/.test(name)) return undefined;
    const { users } = this.client;
    const asking = name.includes('@') ? users.lookupByEmail({ email: name }) : users.info({ user: name });
    const found = await asking.catch(unless('user_not_found', 'users_not_found', 'user_not_visible'));
    return found?.user?.id ? [found.user.id] : undefined;
  }

  async nameOf(id: string, here: string): Promise<string | undefined> {
    if (/^[UW]/.test(id)) {
      const { real_name: name, name: handle } = (await this.#user(id)).user ?? {};
      // Anyone can take another's full name, but not their handle.
      return handle && (name && name.toLowerCase() !== handle ? `@${name} (${handle})` : `@${name || handle}`);
    }
    if (!/^[CG]/.test(id)) return undefined;
    const { name, is_private } = await this.conversation(id);
    return name && (!is_private || id === here) ? `#${name}` : undefined;
  }

  async readersOf(channel: string): Promise<string[]> {
    const listing = this.all<string>('conversations.members', 'members', { channel });
    const ids = (await listing.catch(unless('channel_not_found', 'unknown_method'))) ?? [];
    return ids.includes((await this.identity()).botUserId) ? ids : [];
  }

  async #fetchIdentity(): Promise<Identity> {
    const { user_id = '', bot_id = '', team_id = '', enterprise_id } = await this.client.auth.test();
    return { botUserId: user_id, botId: bot_id, teamId: team_id, enterpriseId: enterprise_id };
  }

  async person(id: string): Promise<Person> {
    const [{ user }, self] = await Promise.all([this.#user(id), this.identity()]);
    const isColleague =
      (user?.team_id ?? self.teamId) === self.teamId ||
      (self.enterpriseId !== undefined && user?.enterprise_user?.enterprise_id === self.enterpriseId);

    let kind: Person['kind'] = 'member';
    if (!user || user.is_stranger || !isColleague) kind = 'external';
    else if (user.is_restricted || user.is_ultra_restricted || user.is_bot) kind = 'guest';
    if (user?.deleted) kind = 'deactivated';
    return {
      id,
      kind,
      // Another organisation's word for an address must not match a grant made to that address.
      email: (kind !== 'external' && user?.profile?.email) || null,
      groups: [],
      timezone: user?.tz ?? 'UTC',
      locale: user?.locale,
    };
  }

  async groupsOf(id: string): Promise<string[]> {
    return (await this.#groups('all')).filter(({ users }) => users.includes(id)).map(({ handle }) => handle);
  }

  async #fetchEveryone(): Promise<Record<'id' | 'name' | 'handle' | 'email' | 'title', string>[]> {
    const members = await this.all<NonNullable<UsersInfoResponse['user']>>('users.list', 'members', {});
    return members
      .filter(({ id, deleted, is_bot }) => !deleted && !is_bot && id !== 'USLACKBOT')
      .map(({ id = '', name = '', real_name, profile: { display_name, email = '', title = '' } = {} }) => ({
        ...{ id, name: real_name || name, handle: display_name || name },
        ...{ email, title },
      }));
  }

  #fetchPublicChannels(): Promise<{ id: string; name: string }[]> {
    return this.all('conversations.list', 'channels', { exclude_archived: true });
  }

  /** A free plan has no user groups. */
  async #fetchGroups(): Promise<{ handle: string; users: string[] }[]> {
    const absent = unless('missing_scope', 'paid_teams_only', 'plan_upgrade_required', 'unknown_method');
    const list = await this.client.usergroups.list({ include_users: true }).catch(absent);
    return (list?.usergroups ?? []).map(({ handle = '', users = [] }) => ({ handle, users }));
  }

  /** The bot cannot post in a channel that it cannot see, so there the answer goes to the requester alone. */
  async channel(id: string): Promise<Channel> {
    // Only the requester reads direct messages, and whether they are from outside is asked about them.
    if (id.startsWith('D')) return { id, shared: false };
    const { is_ext_shared, is_pending_ext_shared } = await this.conversation(id);
    return { id, shared: Boolean(is_ext_shared || is_pending_ext_shared) };
  }

  async #fetchUser(user: string): Promise<Pick<UsersInfoResponse, 'user'>> {
    return (
      (await this.client.users
        .info({ user, include_locale: true })
        .catch(unless('user_not_found', 'user_not_visible'))) ?? {}
    );
  }

  async #fetchConversation(channel: string): Promise<NonNullable<ConversationsInfoResponse['channel']>> {
    const info = await this.client.conversations.info({ channel }).catch(unless('channel_not_found', 'unknown_method'));
    return info?.channel ?? {};
  }
}

/** A `catch` handler that turns these refusals into undefined. */
export function unless(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (codes.includes(slackErrorOf(error) ?? '')) return undefined;
    throw error;
  };
}

/** Callers that ask at once share one request. A lifetime of 0 is for ever. */
function remembered<Value extends object | string>(
  fetch: (key: string) => Promise<Value>,
  ttl: number,
): (key: string) => Promise<Value> {
  const fetchMethod = (key: string): Promise<Value> => patiently(() => fetch(key), BEFORE_ACK_MS);
  const cache = new LRUCache<string, Value>({ max: 5_000, ttl, fetchMethod });
  return (key) => cache.forceFetch(key);
}
