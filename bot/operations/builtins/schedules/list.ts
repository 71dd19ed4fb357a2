import { OPERATOR } from '../../../engine/people/directory.ts';
import { defineSkill, z } from '../../../skill-api/index.ts';
import { viewOfSchedule } from '../../triggers/schedule-view.ts';
import { allSchedules } from '../../triggers/schedules.ts';
import type { Builtin } from '../builtin.ts';

export const listSchedules: Builtin = {
  id: 'schedule.list',
  define: (services) =>
    defineSkill({
      version: '1.0.0',
      description: "Lists this channel's schedules. On the command line, it lists them all.",
      effect: 'none',
      input: z.object({}),
      output: z.object({ schedules: z.array(z.record(z.string(), z.unknown())) }),
      async run(_, { context }) {
        const { engine } = services();
        const all = await allSchedules(engine.state);
        const shown = all.filter(({ channel }) => context.user.id === OPERATOR || channel === context.channel);
        const schedules = await Promise.all(shown.map((schedule) => viewOfSchedule(engine, schedule)));
        return { message: `Schedules: ${schedules.length}.`, data: { schedules } };
      },
    }),
};
