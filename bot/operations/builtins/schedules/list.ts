import { OPERATOR } from '../../../engine/people/directory.ts';
import { z } from '../../../skill-api/index.ts';
import { declaredSchedules } from '../../triggers/declared-schedules.ts';
import { viewOfSchedule } from '../../triggers/schedule-view.ts';
import { allSchedules } from '../../triggers/schedules.ts';
import { builtin } from '../builtin.ts';

export const listSchedules = builtin('schedule.list', ['core'], {
  version: '1.0.0',
  description: "Lists this channel's schedules. On the command line, it lists them all.",
  effect: 'none',
  input: z.object({}),
  output: z.object({ schedules: z.array(z.record(z.string(), z.unknown())) }),
  async run(_, { context, core }) {
    const all = [...(await declaredSchedules(core)), ...(await allSchedules(core.state))];
    const shown = all.filter(({ channel }) => context.user.id === OPERATOR || channel === context.channel);
    const schedules = await Promise.all(shown.map((schedule) => viewOfSchedule(core, schedule)));
    return { message: `Schedules: ${schedules.length}.`, data: { schedules } };
  },
});
