import type { Wish } from '../triggers/terms.ts';
import { type Command, mistake, PARAM, startSkill, type Typed, yes } from './command.ts';

export const SCHEDULE_COMMANDS: Command[] = [
  {
    usage: 'schedule create <template> <when>',
    slack: ['project schedule TEMPLATE when="weekdays 09:00" [name=value ...]'],
    summary: 'command.schedule',
    options: [
      PARAM,
      {
        flags: '--timezone <zone>',
        description: "such as Europe/Paris (default: the configuration's, or the machine's)",
      },
      { flags: '--channel <id>', description: 'the Slack channel that its runs report to' },
      yes("approve the template's steps in advance"),
    ],
    examples: [
      'schedule create alert_triage "weekdays 09:00" --param since=24h --channel C0123',
      'schedule create alert_triage "0 */4 * * *" --timezone Asia/Tokyo',
    ],
    ifRefused: 'schedule.nothing',
    async run(operations, typed) {
      const { channel } = typed.options;
      const input = { ...(await operations.terms(await wishOf(typed))), ...(channel && { channel }) };
      const advice = channel ? undefined : 'It has no --channel, so see how its runs end with: skillhand schedule list';
      return { ...(await startSkill(operations, typed, 'schedule.create', input)), advice };
    },
  },
  {
    usage: 'schedule list',
    slack: ['project schedules'],
    summary: 'command.schedules',
    run: async (operations, { limit = 25 }) => ({ kind: 'schedules', ...(await operations.schedules(limit)) }),
  },
  change('pause', 'command.pause'),
  change('unpause', 'command.unpause'),
  { ...change('delete', 'command.delete'), options: [yes('confirm it')] },
];

/** In Slack the time is a pair. With `cron`, `when` is left to the template, which may have a parameter of that name. */
async function wishOf({
  words: [template = '', time],
  values,
  files = [],
  options: { timezone },
}: Typed): Promise<Wish> {
  if (files.length > 0) throw await mistake('schedule.noFile');
  if (time !== undefined) return { template, when: time, parameters: values, timezone };
  const { ['cron' in values ? 'cron' : 'when']: when, ...parameters } = values;
  if (typeof when !== 'string') throw await mistake('schedule.oneTime');
  return { template, parameters, when };
}

/** For a change that is easily taken back, the command is its own confirmation. */
function change(name: 'pause' | 'unpause' | 'delete', summary: Command['summary']): Command {
  return {
    usage: `schedule ${name} <schedule>`,
    slack: [`project ${name} SCHEDULE`],
    summary,
    async run(operations, { id, confirm, words: [schedule = ''] }) {
      await operations.checkSchedule(schedule);
      return startSkill(operations, { id, confirm: confirm || name !== 'delete' }, `schedule.${name}`, {
        id: schedule,
      });
    },
  };
}
