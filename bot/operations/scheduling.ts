/** The operations that read schedules. A change to one is a run of a built-in skill. */

import { UsageError } from '../errors.ts';
import { say } from '../language/line.ts';
import { type Acting, rightsOf } from './actor.ts';
import { declaredSchedules, findDeclared } from './triggers/declared-schedules.ts';
import { type ScheduleView, viewOfSchedule } from './triggers/schedule-view.ts';
import { allSchedules, findSchedule, mayManage } from './triggers/schedules.ts';
import { type Terms, termsOf, type Wish } from './triggers/terms.ts';

/** This channel's come first, and a reply that the channel sees holds no others. */
export async function schedules(acting: Acting, limit: number): Promise<{ shown: ScheduleView[]; total: number }> {
  const { core, actor } = acting;
  const { policy, asker } = await rightsOf(acting);
  const isHere = ({ channel }: { channel: string }): boolean => channel === actor.channel;
  const visible = [...(await declaredSchedules(core)), ...(await allSchedules(core.state))]
    .filter((schedule) => (actor.isPrivate ? mayManage(policy, asker, schedule) : isHere(schedule)))
    .sort((a, b) => Number(isHere(b)) - Number(isHere(a)));
  const shown = await Promise.all(visible.slice(0, limit).map((schedule) => viewOfSchedule(core, schedule)));
  return { shown, total: visible.length };
}

/** Throws unless the schedule is the actor's to change. */
export async function checkSchedule(acting: Acting, id: string): Promise<void> {
  const [{ policy, asker }, schedule] = await Promise.all([rightsOf(acting), findSchedule(acting.core.state, id)]);
  if (schedule && mayManage(policy, asker, schedule)) return;
  const declared = await findDeclared(acting.core, id);
  if (declared && mayManage(policy, asker, declared)) throw new UsageError(say('schedule.declared', { id }));
  const listing = acting.actor.via === 'cli' ? '`skillhand schedule list`' : '/project schedules';
  throw new UsageError(say('schedule.unknown', { id, listing }));
}

export async function terms(acting: Acting, wish: Wish): Promise<Terms> {
  return termsOf(acting.core, (await rightsOf(acting)).asker, wish);
}
