import { askerOf } from '../../../engine/rights/rights.ts';
import { SkillError, z } from '../../../skill-api/index.ts';
import { findSchedule, mayManage, type Schedule, updateSchedule } from '../../triggers/schedules.ts';
import { type Builtin, builtin, type CallWith } from '../builtin.ts';

// The messages name a schedule by its id alone, as they may be posted in a channel other than its own.

const input = z.object({ id: z.string().describe("The schedule's id") });

export const pauseSchedule = pausing('pause', 'Stops a schedule from starting runs, until it is unpaused.');
export const unpauseSchedule = pausing('unpause', 'Lets a paused schedule start runs again, from its next time.');

export const deleteSchedule = builtin('schedule.delete', ['core', 'scheduler'], {
  version: '1.0.0',
  description: 'Deletes a schedule. The runs that it has started go on.',
  effect: 'irreversible',
  input,
  output: z.object({}),
  async run({ id }, call) {
    await managed(call, id);
    return { message: await removeSchedule(call, id), data: {} };
  },
});

export async function removeSchedule({ core, scheduler }: CallWith<'core' | 'scheduler'>, id: string): Promise<string> {
  await scheduler.remove(id);
  await updateSchedule(core.state, id, () => undefined);
  return `Deleted schedule ${id}.`;
}

function pausing(name: 'pause' | 'unpause', description: string): Builtin {
  return builtin(`schedule.${name}`, ['core', 'scheduler'], {
    version: '1.0.0',
    description,
    effect: 'reversible',
    idempotent: true,
    max_retries: 2,
    input,
    output: z.object({ was_paused: z.boolean() }),
    async run({ id }, call) {
      const schedule = await managed(call, id);
      const message = await setPaused(call, schedule, name === 'pause');
      return { message, data: { was_paused: schedule.paused } };
    },
    undo: async ({ id }, { was_paused }, call) => setPaused(call, await managed(call, id), was_paused),
  });
}

/** The record never says that a schedule is on while it has no timer. Times that pass in a pause are not owed. */
async function setPaused(
  { core, scheduler }: CallWith<'core' | 'scheduler'>,
  schedule: Schedule,
  paused: boolean,
): Promise<string> {
  const { id, cron, timezone } = schedule;
  if (!paused) await scheduler.set({ id, cron, timezone });
  await updateSchedule(core.state, id, (current) =>
    current && current.paused !== paused ? { ...current, paused, servedUntil: core.now() } : current,
  );
  if (paused) await scheduler.remove(id);
  return `Schedule ${id} is ${paused ? 'paused' : 'on'}.`;
}

async function managed({ context, core }: CallWith<'core'>, id: string): Promise<Schedule> {
  const asker = await askerOf(core.directory, { user: context.user.id, channel: context.channel });
  const schedule = await findSchedule(core.state, id);
  if (schedule && mayManage(await core.policy(), asker, schedule)) return schedule;
  throw new SkillError(404, `There is no schedule ${id} here.`);
}
