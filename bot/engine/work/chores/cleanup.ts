import { callIn } from '../../../catalog/templates/catalog.ts';
import { say } from '../../../language/line.ts';
import { unreportedCleanup } from '../../decide/cleanup.ts';
import type { Engine } from '../../engine.ts';
import type { RunEvent } from '../../record/events.ts';
import { notify } from '../../record/own-run.ts';
import type { Run } from '../../record/run.ts';
import { titleOf } from '../../record/status.ts';
import { adminsOf } from '../../report/admins.ts';
import { authorityOf } from '../../rights/authority.ts';

const MAX_STEPS_NAMED = 10;

export async function keepAuthority(engine: Engine, run: Run): Promise<RunEvent[]> {
  const [policy, person] = await Promise.all([engine.policy(), engine.directory.person(run.request.user)]);
  const skills = [...run.steps.values()].flatMap(({ spec }) => {
    const call = callIn(spec);
    if (!spec.finally || !call) return [];
    return call.fallback && 'skill' in call.fallback ? [call.skill, call.fallback.skill] : [call.skill];
  });
  const ids = skills.map((skill) => skill.replace(/@.*/, ''));
  return [{ type: 'authority_kept', ...authorityOf(policy, person, ids) }];
}

/** The notice names steps and no values, since an admin may not be in the run's channel. */
export async function tellAdmins(engine: Engine, run: Run): Promise<RunEvent[]> {
  const steps = unreportedCleanup(run).map(({ spec }) => spec.name);
  const cause = ['cleanup', run.id, String(run.endings), ...steps];
  const named = [
    ...steps.slice(0, MAX_STEPS_NAMED),
    ...(steps.length > MAX_STEPS_NAMED ? [say('notice.andMore')] : []),
  ];
  const text = say('notice.cleanupFailed', { title: titleOf(run), run: run.id, steps: named });
  const admins = await adminsOf(engine);
  for (const admin of admins) await notify(engine, [...cause, admin], admin, text);
  engine.log.error({ run: run.id, steps, admins }, 'Clean-up did not go through');
  return [{ type: 'admins_told', steps, admins }];
}
