/** The operations on a person's own accounts. Nobody does these for another, not even an admin. */
import type { Connection } from '../catalog/config/connections.ts';
import { accessOf, grantsOf, loadOAuth, scopesToAsk } from '../engine/connections/grants.ts';
import { dropGrant } from '../engine/connections/revoking.ts';
import type { Core } from '../engine/core.ts';
import { openSignIn } from '../engine/record/run.ts';
import { loadRun } from '../engine/record/run-log.ts';
import type { MoreAccess } from '../engine/rights/consent.ts';
import { refuseOnRecord } from '../engine/steer/refusals.ts';
import { UsageError } from '../errors.ts';
import { say, type Words } from '../language/line.ts';
import type { Acting } from './actor.ts';
import { putOnRecord } from './put-on-record.ts';
import { beginSignIn, confirmSignIn, dropSignIns, resumeRuns } from './sign-in.ts';

/** The link that signs the actor in for a run of theirs. There is none if they are connected by now, and the run goes on. */
export async function connect(
  { core, actor: { user } }: Acting,
  id: string,
  origin: string,
): Promise<{ name: string; link?: string; scopes: string[] }> {
  const run = await loadRun(core.journal, id);
  const { connection: name, more } = (run && openSignIn(run)) ?? {};
  if (!run || !name) throw new UsageError(say('steer.closed'));
  if (run.request.user !== user)
    throw new UsageError(
      (await refuseOnRecord(core, id, { by: user, action: 'connect', reason: say('steer.onlyRequester') })).message,
    );
  if (await resumeIfConnected(core, user, name, id, more)) return { name, scopes: [] };
  const scopes = await scopesToAsk(core, user, name, more);
  return {
    name,
    scopes,
    link: await beginSignIn(core, { user, name, run: id, language: run.language, origin, scopes }),
  };
}

/** No code is needed by someone whom the service and Slack know by one address. */
export async function confirmConnection(
  { core, actor: { user } }: Acting,
  run: string,
  name: string,
  code: string,
): Promise<void> {
  const waiting = await loadRun(core.journal, run);
  const asked = waiting && openSignIn(waiting);
  if (await resumeIfConnected(core, user, name, run, asked?.more)) return;
  const fault = await confirmSignIn(core, user, name, code);
  if (fault) throw new UsageError(asked ? fault : say('connect.over'));
}

export async function disconnect(acting: Acting, name: string): Promise<Words> {
  const {
    core,
    actor: { user },
  } = acting;
  await dropSignIns(core, user, name);
  const wasConnected = (await grantsOf(core, user)).some((it) => it.name === name);
  const isRevoked = await dropGrant(core, user, name);
  const outcome = `Deleted the tokens for ${name}, which ${isRevoked ? 'has revoked' : 'did not revoke'} them.`;
  if (wasConnected) await putOnRecord(acting, 'connection.disconnect', { name, user }, outcome);
  core.log.info({ user, connection: name, revoked: isRevoked }, 'Account disconnected');
  return say(isRevoked ? 'connect.revoked' : 'connect.forgotten', { name });
}

export async function disconnectAll(core: Core, user: string): Promise<void> {
  await dropSignIns(core, user);
  for (const { name } of await grantsOf(core, user)) await dropGrant(core, user, name);
}

async function resumeIfConnected(
  core: Core,
  user: string,
  name: string,
  run: string,
  more?: MoreAccess,
): Promise<boolean> {
  const isConnected = (await accessOf(core, user, name, more).catch(() => 'unconnected')) !== 'unconnected';
  if (isConnected) await resumeRuns(core, user, name, run);
  return isConnected;
}

/** Whether a connection's server takes the bot with no app of the team's. Throws if its issuer cannot be discovered. */
export async function registersApps(connection: Connection): Promise<boolean> {
  return (await loadOAuth()).takesNewApps(connection);
}
