import type { Input } from '../../catalog/registry/json-schema.ts';
import { newRunId } from '../../engine/record/request.ts';
import type { RunView } from '../../engine/report/view.ts';
import { valuesOfPairs } from '../../engine/steer/form.ts';
import { UsageError } from '../../errors.ts';
import type { ScheduleView } from '../../operations/triggers/schedule-view.ts';
import { wallTime } from '../../operations/triggers/timing.ts';
import { follow, report } from '../follow.ts';
import { parsePairs } from '../given.ts';
import { columns, EXIT, print, printJson, tell } from '../output.ts';
import { type Session, withSession } from '../session.ts';

interface Options {
  json?: boolean;
  yes?: boolean;
  param?: string[];
  timezone?: string;
  channel?: string;
}

export function create(template: string, when: string, options: Options): Promise<number> {
  const { timezone, channel, yes = false } = options;
  const wish = { template, when, parameters: valuesOfPairs(parsePairs(options.param)), ...(timezone && { timezone }) };
  return withSession(async (session) => {
    const terms = await query<Input>(session, 'schedule.preview', wish);
    const view = await runSkill(session, 'schedule.create', { ...terms, ...(channel && { channel }) }, yes);
    if (view.status === 'completed' && !channel)
      tell('It has no --channel, so see how its runs end with: skillhand schedule list');
    return report(view, options);
  });
}

export function list({ json }: Options): Promise<number> {
  return withSession(async (session) => {
    const { schedules } = await query<{ schedules: ScheduleView[] }>(session, 'schedule.list', {});
    if (json) printJson(schedules);
    else print(columns(schedules.map(rowOf)) || 'There are no schedules.');
    for (const { id, warning } of schedules) if (warning) tell(`${id}: ${warning}`);
    return EXIT.ok;
  });
}

export function change(name: 'pause' | 'unpause' | 'delete', id: string, options: Options): Promise<number> {
  const confirm = name !== 'delete' || options.yes === true;
  return withSession(async (session) => report(await runSkill(session, `schedule.${name}`, { id }, confirm), options));
}

function rowOf({ id, template, cron, timezone, user, channel, next_at: next, last_run: last }: ScheduleView): string[] {
  const state = next ? `next ${wallTime(Date.parse(next), timezone)}` : 'paused';
  return [id, template, cron, timezone, state, user, channel, last ? `last ${last.id} ${last.status}` : ''];
}

async function runSkill(session: Session, name: string, input: Input, confirm: boolean): Promise<RunView> {
  const start = { id: newRunId(), uploads: [], confirm };
  const { ok, message } = await session.call((operations) => operations.start(start, { kind: 'skill', name }, input));
  if (!ok) throw new UsageError(message);
  return follow(session, start.id, {});
}

/** The output of a skill that changes nothing. */
async function query<Output>(session: Session, name: string, input: Input): Promise<Output> {
  const { status, steps, reply } = await runSkill(session, name, input, false);
  const [step] = Object.values(steps);
  if (status !== 'completed') throw new UsageError(step?.message || reply);
  return step?.output as Output;
}
