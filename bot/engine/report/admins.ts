import { say, type Words } from '../../language/line.ts';
import type { Core } from '../core.ts';
import { isSlackUser } from '../people/directory.ts';
import { notify } from '../record/own-run.ts';
import type { Run } from '../record/run.ts';
import { statusOf, titleOf } from '../record/status.ts';
import { expandNames, isAdmin, SKILLHAND_ITSELF } from '../rights/rights.ts';

export async function adminsOf({ directory, policy: readPolicy }: Core): Promise<string[]> {
  const policy = await readPolicy();
  const ids = await Promise.all(expandNames(policy, ['admins']).map((name) => directory.idsOf(name)));
  const people = await Promise.all([...new Set(ids.flatMap((it) => it ?? []))].map((id) => directory.person(id)));
  return people.filter((person) => isAdmin(policy, person)).map(({ id }) => id);
}

/** A service has no direct messages to fall back on. The admins hear once a day for each state that its runs are left in. */
export async function tellOfUnheard(core: Core, run: Run, reason: Words): Promise<void> {
  const { user, channel } = run.request;
  if (isSlackUser(user) || user === SKILLHAND_ITSELF) return;
  const status = statusOf(run);
  const cause = ['unheard', user, channel, status, new Date(core.now()).toISOString().slice(0, 10)];
  const text = say('notice.unheard', {
    user,
    title: titleOf(run),
    run: run.id,
    status: say(`status.${status}`),
    channel,
    reason,
  });
  for (const admin of await adminsOf(core)) await notify(core, [...cause, admin], admin, text);
}
