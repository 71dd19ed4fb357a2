import type { Input } from '../../catalog/registry/json-schema.ts';
import { type Catalog, findTemplate } from '../../catalog/templates/catalog.ts';
import { openRun } from '../../engine/record/open-run.ts';
import type { Request } from '../../engine/record/request.ts';
import { valuesOfPairs } from '../../engine/steer/form.ts';
import { UsageError } from '../../errors.ts';
import { viewOfSchedule } from '../../operations/triggers/schedule-view.ts';
import { allSchedules, findSchedule, mayManage, SCHEDULE_ID } from '../../operations/triggers/schedules.ts';
import { termsOf, type Wish } from '../../operations/triggers/terms.ts';
import { plainMessage, type Rendered } from '../render/blocks.ts';
import { renderSchedules, SCHEDULES_LISTED } from '../render/schedules.ts';
import type { Command, CommandCall, Commands } from './command.ts';

export const SCHEDULE_COMMANDS: Commands = {
  schedule: {
    usage: 'schedule TEMPLATE when="weekdays 09:00" [name=value ...]',
    summary: 'Start a template at set times, in your time zone. cron="0 9 * * 1" works too.',
    async run(call) {
      try {
        return await runSkill(call, 'schedule.create', await termsOf(call.core, call.asker, wishOf(call)));
      } catch (error) {
        if (error instanceof UsageError) return plainMessage(`${error.message}\nNothing was scheduled.`);
        throw error;
      }
    },
  },
  schedules: { usage: 'schedules', summary: "List your schedules and this channel's.", run: list },
  pause: change('pause', 'Stop a schedule for now.', {}),
  unpause: change('unpause', 'Let a paused schedule go on.', {}),
  delete: change('delete', 'Delete a schedule.', undefined),
};

/** Whether a message that starts with these words is one of the commands. "schedule a meeting" is a request. */
export function isScheduleCommand(catalog: Catalog, word: string, second: string | undefined): boolean {
  if (word === 'schedules') return second === undefined;
  if (word === 'schedule') return findTemplate(catalog, second ?? '') !== undefined;
  return Object.hasOwn(SCHEDULE_COMMANDS, word) && SCHEDULE_ID.test(second ?? '');
}

/** With `cron`, `when` is left to the template, which may have a parameter of that name. */
function wishOf({ words: [template = '', stray], pairs, attachments }: CommandCall): Wish {
  if (stray !== undefined)
    throw new UsageError(`I do not know what "${stray}" is for. Put quotes around spaces: when="weekdays 09:00".`);
  if (attachments.length > 0) throw new UsageError('A schedule cannot keep a file.');
  const values = valuesOfPairs(pairs);
  const { ['cron' in values ? 'cron' : 'when']: when, ...parameters } = values;
  if (typeof when !== 'string') throw new UsageError('Give one time, as when="weekdays 09:00" or cron="0 9 * * 1".');
  return { template, parameters, when };
}

/** A reply that the channel sees holds only the channel's own. */
async function list({ core, policy, asker, channel, isPrivate }: CommandCall): Promise<Rendered> {
  const visible = (await allSchedules(core.state)).filter((schedule) =>
    isPrivate ? mayManage(policy, asker, schedule) : schedule.channel === channel,
  );
  visible.sort((a, b) => Number(b.channel === channel) - Number(a.channel === channel));
  const views = visible.slice(0, SCHEDULES_LISTED).map((schedule) => viewOfSchedule(core, schedule));
  return renderSchedules(await Promise.all(views), visible.length);
}

/** For a change that is easily taken back, the command is its own confirmation. */
function change(name: string, summary: string, confirmed: Request['confirmed']): Command {
  return {
    usage: `${name} SCHEDULE`,
    summary,
    async run(call) {
      const id = call.words[0]?.replaceAll('`', '');
      if (!id) return plainMessage(`Which schedule? Use: ${name} SCHEDULE. /project schedules lists them.`);
      const schedule = await findSchedule(call.core.state, id);
      if (!schedule || !mayManage(call.policy, call.asker, schedule))
        return plainMessage(`There is no schedule ${id} here. /project schedules lists them.`);
      return runSkill(call, `schedule.${name}`, { id }, confirmed);
    },
  };
}

async function runSkill(
  { core, runId, via, user, channel, thread, ts }: CommandCall,
  skill: string,
  input: Input,
  confirmed?: Request['confirmed'],
): Promise<undefined> {
  const ask = { kind: 'skill', skill, input } as const;
  await openRun(core, runId, { via, user, channel, thread, ts, ask, attachments: [], confirmed });
}
