import { allowsScope, type Connection, isIssuerAmong } from '../../catalog/config/connections.ts';
import type { Challenge } from '../../catalog/mcp/mailbox.ts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import { WordedError } from '../../errors.ts';
import { say } from '../../language/line.ts';
import type { CallContext } from '../../skill-api/protocol.ts';
import type { Access } from '../connections/grants.ts';
import type { Invocation } from '../invoke/invoker.ts';
import { isSlackUser } from '../people/directory.ts';
import type { MoreAccess } from '../rights/consent.ts';
import { type Busy, type GateCall, type Refusal, refused } from './guard.ts';

export interface Connections {
  named(name: string): Connection | undefined;
  accessOf(user: string, name: string, more?: MoreAccess): Promise<Access>;
  doubtAccess(user: string, name: string, token: string): Promise<void>;
}

export interface Unconnected {
  kind: 'unconnected';
  connection: string;
}

const REFRESH_WAIT_MS = 1_000;
/** A server that names one more scope each time cannot keep a person signing in. */
const MAX_ATTEMPTS_FOR_SCOPES = 3;

/** The requester's own token, for a skill that acts as them. */
export async function connectionFor(
  connections: Connections,
  { id: skill, uses: { connection: name } }: Manifest,
  { op, user, moreAccess }: GateCall,
): Promise<CallContext['connection'] | Unconnected | Refusal | Busy> {
  if (!name) return undefined;
  if (op === 'health') return { name, access_token: '' };
  if (!isSlackUser(user)) return refused(403, say('connect.onlyPeople', { skill, name }));
  try {
    const access = await connections.accessOf(user, name, moreAccess);
    if (access === 'unconnected') return { kind: access, connection: name };
    if (access === 'refreshing')
      return { kind: 'busy', retryAfterMs: REFRESH_WAIT_MS, message: say('connect.refreshing', { name }) };
    return { name, access_token: access.token };
  } catch (error) {
    if (error instanceof WordedError) return refused(503, error.words);
    throw error;
  }
}

/** A 401 means that the token has gone early. A first try that is safe to repeat is made again with the next one. */
export async function afterReply(
  connections: Connections,
  manifest: Manifest,
  call: GateCall,
  invocation: Invocation,
): Promise<Invocation> {
  const { user, op, attempt, connection } = call;
  if (!connection || invocation.kind !== 'replied') return invocation;
  const { challenge, ...replied } = invocation;
  const settings = challenge && connections.named(connection.name);
  const met = challenge && settings && meet(challenge, settings, manifest, call);
  if (typeof met === 'string') return { ...replied, reply: { code: 403, message: met } };
  if (met || replied.reply.code !== 401 || !connection.access_token) return met ?? replied;
  // The reply must be recorded even if the store cannot take this.
  await connections.doubtAccess(user, connection.name, connection.access_token).catch(() => undefined);
  const isRepeated = op === 'run' && attempt === 1 && (manifest.effect === 'none' || manifest.idempotent);
  return isRepeated ? { kind: 'not_started', message: replied.reply.message, retryAfterMs: 0 } : replied;
}

/** A person may add the scopes that the operator allows. Only the operator changes the issuer. Text is a refusal. */
function meet(
  challenge: Challenge,
  settings: Connection,
  { domain, uses: { connection: name } }: Manifest,
  { attempt, moreAccess }: GateCall,
): Invocation | string | undefined {
  const who = `The MCP server ${domain}`;
  if ('issuers' in challenge) {
    if (isIssuerAmong(settings, challenge.issuers)) return undefined;
    return `${who} now signs people in at ${challenge.issuers[0]}, and no longer at ${settings.issuer}. An operator must review that with \`skillhand skill import --domain ${domain}\`.`;
  }
  const { scopes } = challenge;
  const barred = scopes.filter((it) => !allowsScope(settings, it));
  if (barred.length > 0)
    return `${who} wants more access (${barred.join(', ')}). An operator can let people give it, under connections.${name}.more_scopes in skillhand.yaml.`;
  const message = `${who} wants more access (${scopes.join(', ')})`;
  if (moreAccess && (attempt >= MAX_ATTEMPTS_FOR_SCOPES || scopes.every((it) => moreAccess.scopes.includes(it))))
    return `${message}, even after a new sign-in.`;
  return { kind: 'not_started', message: `${message}.`, retryAfterMs: 0, final: true, scopes };
}
