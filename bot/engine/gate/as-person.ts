import type { Manifest } from '../../catalog/registry/manifest.ts';
import { WordedError } from '../../errors.ts';
import { say } from '../../language/line.ts';
import type { CallContext } from '../../skill-api/protocol.ts';
import type { Access } from '../connections/grants.ts';
import type { Invocation } from '../invoke/invoker.ts';
import { isSlackUser } from '../people/directory.ts';
import { type Busy, type GateCall, type Refusal, refused } from './guard.ts';

export interface Connections {
  accessOf(user: string, name: string): Promise<Access>;
  doubtAccess(user: string, name: string, token: string): Promise<void>;
}

export interface Unconnected {
  kind: 'unconnected';
  connection: string;
}

const REFRESH_WAIT_MS = 1_000;

/** The requester's own token, for a skill that acts as them. */
export async function connectionFor(
  connections: Connections,
  { id: skill, uses: { connection: name } }: Manifest,
  { op, user }: GateCall,
): Promise<CallContext['connection'] | Unconnected | Refusal | Busy> {
  if (!name) return undefined;
  if (op === 'health') return { name, access_token: '' };
  if (!isSlackUser(user)) return refused(403, say('connect.onlyPeople', { skill, name }));
  try {
    const access = await connections.accessOf(user, name);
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
  { effect, idempotent }: Manifest,
  { user, op, attempt, connection }: GateCall,
  invocation: Invocation,
): Promise<Invocation> {
  if (!connection?.access_token || invocation.kind !== 'replied' || invocation.reply.code !== 401) return invocation;
  // The reply must be recorded even if the store cannot take this.
  await connections.doubtAccess(user, connection.name, connection.access_token).catch(() => undefined);
  const isRepeated = op === 'run' && attempt === 1 && (effect === 'none' || idempotent);
  return isRepeated ? { kind: 'not_started', message: invocation.reply.message, retryAfterMs: 0 } : invocation;
}
