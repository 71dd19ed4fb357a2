import type { Desk } from '../engine.ts';
import { expandNames, isAdmin, SKILLHAND_ITSELF } from '../gate/rights.ts';
import { openOwnRun } from '../governance/controls/own-run.ts';
import { isSlackUser } from '../people/directory.ts';
import type { Run } from '../record/run.ts';
import { statusOf, titleOf } from '../record/status.ts';

export async function adminsOf({ directory, policy: readPolicy }: Desk): Promise<string[]> {
  const policy = await readPolicy();
  const ids = await Promise.all(expandNames(policy, ['admins']).map((name) => directory.idsOf(name)));
  const people = await Promise.all([...new Set(ids.flatMap((it) => it ?? []))].map((id) => directory.person(id)));
  return people.filter((person) => isAdmin(policy, person)).map(({ id }) => id);
}

/** A service has no direct messages to fall back on. The admins hear once a day for each state that its runs are left in. */
export async function tellOfUnheard(desk: Desk, run: Run, reason: string): Promise<void> {
  const { user, channel } = run.request;
  if (isSlackUser(user) || user === SKILLHAND_ITSELF) return;
  const status = statusOf(run);
  const occasion = ['unheard', user, channel, status, new Date(desk.now()).toISOString().slice(0, 10)];
  const text =
    `${user} started ${titleOf(run)} (run ${run.id}), which is ${status}, and I could not say so in ${channel}. ${reason} ` +
    `Invite me there. To see its runs: /skill audit user=${user}`;
  for (const admin of await adminsOf(desk))
    await openOwnRun(desk, [...occasion, admin], admin, 'admin.notice', { text });
}
