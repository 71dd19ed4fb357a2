import { isDeepStrictEqual } from 'node:util';
import type { Template } from '../../../catalog/templates/template.ts';
import type { Core } from '../../../engine/core.ts';
import { OPERATOR } from '../../../engine/people/directory.ts';
import { askerOf } from '../../../engine/rights/rights.ts';
import { UsageError } from '../../../errors.ts';
import { SkillError, z } from '../../../skill-api/index.ts';
import { sha256 } from '../../../store/files/run-files.ts';
import { allSchedules, type Schedule, updateSchedule } from '../../triggers/schedules.ts';
import { type Terms, termsOf, type Wish } from '../../triggers/terms.ts';
import { builtin, type CallWith } from '../builtin.ts';
import { removeSchedule } from './change.ts';

const MAX_PER_PERSON = 20;
const MAX_IN_ALL = 500;

const template = z.string().describe('The template to start');
const parameters = z.record(z.string(), z.unknown()).default({}).describe("The template's parameters");
const channel = z
  .string()
  .regex(/^[CG][A-Z0-9]+$/)
  .optional()
  .describe('The id of the channel that its runs report to. Only for the command line');

const terms = z.object({
  template,
  repeats: z.string().optional().describe('The run that it repeats, where its template is made of one'),
  parameters,
  cron: z.string().describe('Five fields, as in crontab'),
  timezone: z.string().describe('The time zone of those fields'),
  next_times: z.array(z.string()).describe('Its first runs'),
  approved_in_advance: z.array(z.string()).describe('The steps with an effect, which will run without asking'),
  template_digest: z.string().describe('The template as it is approved'),
});

export const previewSchedule = builtin('schedule.preview', ['core'], {
  version: '1.0.0',
  description: 'Checks a schedule that is wanted, and returns the arguments for schedule.create.',
  effect: 'none',
  input: z.object({
    template: template.optional().describe("The template to start. Default: the thread's latest request"),
    parameters,
    when: z.string().describe('A cron expression, or words such as "weekdays 09:00"'),
    timezone: z.string().optional().describe("Default: the requester's"),
  }),
  output: terms,
  async run(wish, call) {
    const { terms: data } = await termsFor(call, wish);
    return { message: `${data.template} would first run on ${data.next_times[0]}.`, data };
  },
});

export const createSchedule = builtin('schedule.create', ['core', 'scheduler'], {
  version: '1.0.0',
  description: "Starts a template at set times, with the requester's rights. Use /project schedule to call it.",
  limits: `${MAX_PER_PERSON} schedules for one person, and ${MAX_IN_ALL} in all.`,
  effect: 'reversible',
  idempotent: true,
  max_retries: 2,
  concurrency: 1,
  input: terms.extend({ channel }),
  output: z.object({ id: z.string() }),

  async run(approved, call) {
    const { core, scheduler } = call;
    const { user, idempotency_key: key } = call.context;
    if (approved.channel && user.id !== OPERATOR)
      throw new SkillError(403, 'A schedule reports to the channel that it is made in.');
    const { terms: current, definition } = await termsFor(call, { ...approved, when: approved.cron });
    const substance = (it: Terms): unknown => [it.template_digest, it.approved_in_advance];
    if (!isDeepStrictEqual(substance(current), substance(approved)))
      throw new SkillError(409, `${approved.template} is no longer what you were shown. Schedule it again.`);

    const { template, parameters, cron, timezone } = current;
    const id = `s${sha256(key).slice(0, 8)}`;
    const schedule: Schedule = {
      ...{ version: 1, id, cron, timezone, template, definition, parameters },
      templateDigest: current.template_digest,
      user: user.id,
      channel: (await core.directory.channel(approved.channel ?? call.context.channel)).id,
      paused: false,
      servedUntil: core.now(),
    };
    await checkRoom(core, schedule);
    // A timer without a record starts nothing, but a record without a timer would be a promise that is not kept.
    await scheduler.set({ id, cron, timezone });
    await updateSchedule(core.state, id, (stored) => stored ?? schedule);
    const message = `Schedule ${id} will first start ${template} on ${current.next_times[0]} (${timezone}).`;
    return { message, data: { id } };
  },

  undo: (_, { id }, call) => removeSchedule(call, id),
});

type Wanted = Omit<Wish, 'template'> & Partial<Pick<Terms, 'template' | 'repeats'>>;

async function termsFor(call: CallWith<'core'>, wanted: Wanted): Promise<{ terms: Terms; definition?: Template }> {
  const { context, core } = call;
  const asker = await askerOf(core.directory, { user: context.user.id, channel: context.channel });
  try {
    if (wanted.template && !wanted.repeats)
      return { terms: await termsOf(core, asker, { ...wanted, template: wanted.template }) };
    const { requestBefore, toRepeat } = await import('../../saving/request-to-repeat.ts');
    const run = wanted.repeats ?? (await requestBefore(core, context.run_id));
    const { template, parameters, isOwn } = await toRepeat(core, run, context.channel);
    const definition = isOwn ? template : undefined;
    const wish = { ...wanted, template: template.name, parameters: { ...parameters, ...wanted.parameters } };
    return { terms: { ...(await termsOf(core, asker, wish, definition)), ...(isOwn && { repeats: run }) }, definition };
  } catch (error) {
    throw error instanceof UsageError ? new SkillError(400, error.message) : error;
  }
}

async function checkRoom({ state }: Core, { id, user }: Schedule): Promise<void> {
  const others = (await allSchedules(state)).filter((it) => it.id !== id);
  if (others.length >= MAX_IN_ALL) throw new SkillError(409, `There are ${MAX_IN_ALL} schedules. Delete one first.`);
  if (user !== OPERATOR && others.filter((it) => it.user === user).length >= MAX_PER_PERSON)
    throw new SkillError(409, `You have ${MAX_PER_PERSON} schedules, which is the most. Delete one first.`);
}
