/**
 * The schedules in `skillhand.yaml`. The file says what they are, and the state table only how far each has come:
 *
 *   declared-schedules   NAME   a `Progress`
 */
import type { Core } from '../../engine/core.ts';
import { serviceId } from '../../engine/people/directory.ts';
import type { StateStore } from '../../store/state/state-store.ts';
import type { Schedule } from './schedules.ts';

/** It holds only while the schedule's times are the same: an edit owes nothing for the past. */
type Progress = Pick<Schedule, 'cron' | 'timezone' | 'servedUntil' | 'lastRun'>;

const DECLARED = 'declared-schedules';

export async function findDeclared(core: Core, id: string): Promise<Schedule | undefined> {
  const { schedules } = core.config();
  const declared = Object.hasOwn(schedules, id) ? schedules[id] : undefined;
  if (!declared) return undefined;
  const { template, channel, parameters, when: cron } = declared;
  const user = serviceId(id);
  const timezone = declared.timezone ?? (await core.directory.person(user)).timezone;
  const progress = await core.state.get<Progress>(DECLARED, id);
  const isSame = progress?.cron === cron && progress.timezone === timezone;
  return {
    ...{ version: 1, id, cron, timezone, template, parameters, user, channel, paused: false, isDeclared: true },
    servedUntil: isSame ? progress.servedUntil : core.now(),
    lastRun: progress?.lastRun,
  };
}

export async function declaredSchedules(core: Core): Promise<Schedule[]> {
  const found = await Promise.all(Object.keys(core.config().schedules).map((id) => findDeclared(core, id)));
  return found.filter((schedule) => schedule !== undefined);
}

export function noteProgress(state: StateStore, { id, cron, timezone, servedUntil, lastRun }: Schedule): Promise<void> {
  return state.put(DECLARED, id, { cron, timezone, servedUntil, lastRun });
}

/** A schedule that is forgotten starts afresh when it is next seen. */
export async function forgetProgress(state: StateStore, except: string[] = []): Promise<void> {
  for await (const { sk } of state.query(DECLARED)) if (!except.includes(sk)) await state.delete(DECLARED, sk);
}
