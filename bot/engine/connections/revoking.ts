/** Ending a grant at its service. Its tokens go only to the issuer that gave them, with the app that they were given to. */
import type { Core } from '../core.ts';
import { configuredApp, type Grant, type Held, keyOf, loadOAuth, opened, termsOf } from './grants.ts';

/** Forgets a grant, whatever its service says. Returns whether the service has revoked it too. */
export async function dropGrant(core: Core, user: string, name: string): Promise<boolean> {
  const grant = await core.state.get<Grant>(keyOf(user), name);
  await core.state.delete(keyOf(user), name);
  return grant !== undefined && revokeGrant(core, name, grant);
}

/** Many a service ends all that a person gave one app at once, so a grant that shares its app with the new one is left. */
export async function revokeReplaced(core: Core, name: string, grant: Grant, next: Held): Promise<void> {
  const { app } = opened(core, grant);
  const isSameApp =
    app?.client_id === next.app?.client_id && grant.givenUnder?.issuer === core.config().connections[name]?.issuer;
  if (app && !isSameApp) await revokeGrant(core, name, grant);
}

async function revokeGrant(core: Core, name: string, grant: Grant): Promise<boolean> {
  const { revoke, explain } = await loadOAuth();
  try {
    const current = core.config().connections[name];
    const { app, access, refresh = access } = opened(core, grant);
    if (app && grant.givenUnder) return await revoke(grant.givenUnder, app, refresh);
    // Under other settings, the configured secret may be another issuer's.
    if (!current || grant.terms !== termsOf(current)) return false;
    return await revoke(current, app ?? (await configuredApp(core, current)), refresh);
  } catch (error) {
    core.log.warn({ connection: name, reason: explain(error).reason }, 'A grant was forgotten, but not revoked');
    return false;
  }
}
