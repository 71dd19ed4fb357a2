import { afterEach, expect, test } from 'vitest';
import { listRuns } from '../../../bot/engine/record/list-runs.ts';
import { fireSchedule } from '../../../bot/operations/triggers/fire-schedule.ts';
import { allSchedules, findSchedule, updateSchedule } from '../../../bot/operations/triggers/schedules.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../../support/bot.ts';

const DAY_MS = 86_400_000;
const page = `
parameters: [{ name: team, required: true }, { name: day, type: date, default: "2020-01-01" }]
steps:
  - { name: look, skill: probe.read }
  - { name: call, skill: probe.page, needs: [look], input: { team: "{{ team }}", note: "{{ day }}" } }`;
const templates = {
  page,
  payroll: 'steps: [{ name: read, skill: probe.payroll }]',
  vault: 'parameters: [{ name: key, required: true, sensitive: true }]\nsteps: [{ name: look, skill: probe.read }]',
};
// A Sunday. The clock runs on from wherever a test puts it.
let offsetMs = Date.parse('2027-03-07T12:00:00Z') - Date.now();
const now = () => Date.now() + offsetMs;
const bot = await sharedProbeBot({ templates, adapt: (parts) => ({ ...parts, now }) });
const { slack } = bot;
const core = () => bot.local.engine;

afterEach(async () => {
  for (const { id } of await allSchedules(core().state)) await updateSchedule(core().state, id, () => undefined);
});

async function schedule(words = 'page team=ops when="daily 09:00"', place: { user?: string; channel?: string } = {}) {
  const run = await bot.command(`/project schedule ${words}`, place);
  await bot.press(run, 'Approve', place.user);
  return (await bot.finished(run)).steps.create?.output.id as string;
}
const stored = (id: string) => findSchedule(core().state, id);
const fire = async (id: string) => (await fireSchedule(core(), id, now() + 1)) as string;
const reply = async (text: string, place = {}) =>
  textOf((await slack.command({ ...place, command: '/project', text })).body);
const scheduledRuns = async (since: number) =>
  (await listRuns(core(), { since: new Date(since).toISOString() }, 50)).filter(({ title }) => title === 'page');

test('nothing is scheduled until its creator has seen the effects and the next times, in their own zone', async () => {
  const run = await bot.command('/project schedule page team=ops cron=“0 9 * * 1”');
  const shown = textOf(await bot.message(run, 'prompt'));
  expect(shown).toMatch(/America\/New_York[\s\S]*Mon 8 Mar 2027 09:00[\s\S]*Mon 15 Mar 2027 09:00/);
  expect(shown).toContain('call: probe.page (CANNOT BE UNDONE) team={{ team }}');
  expect(shown).not.toContain('probe.read');
  expect(await allSchedules(core().state)).toEqual([]);

  await bot.press(run, 'Approve');
  expect(await allSchedules(core().state)).toMatchObject([{ user: 'U0MEMBER', channel: 'C0GENERAL' }]);
  const undo = await bot.command(`/project undo ${run}`);
  await bot.press(undo, 'Approve');
  expect(await allSchedules(core().state)).toEqual([]);
});

test('at its time it runs once as its creator, without asking, and reads "yesterday" anew', async () => {
  const id = await schedule('page team=ops day=yesterday when="tuesday 9am"');
  const dueAt = Date.parse('2027-03-09T14:00:00Z');
  offsetMs = dueAt - Date.now();
  const run = await slack.waitFor(async () => (await stored(id))?.lastRun);
  expect(await fireSchedule(core(), id, dueAt)).toBe(run);

  expect(await bot.finished(run)).toMatchObject({ status: 'completed', user: 'U0MEMBER', via: 'schedule' });
  expect(bot.calls(run)).toEqual(['run look', 'run call']);
  expect(bot.ledger(run)[1].input).toEqual({ team: 'ops', note: '2027-03-08' });
});

test('times missed while the bot was down run once, late, and say so; a pause owes nothing', async () => {
  const [id, paused] = [await schedule(), await schedule()];
  await bot.finished(await bot.command(`/project pause ${paused}`));
  const since = now();
  const restarting = bot.restart();
  offsetMs += 3 * DAY_MS + 3_600_000;
  await restarting;

  const run = await slack.waitFor(async () => (await stored(id))?.lastRun);
  expect((await bot.finished(run)).reply).toMatch(/Fri 12 Mar 2027 09:00.*late/);
  await bot.finished(await bot.command(`/project unpause ${paused}`));
  expect((await stored(paused))?.servedUntil).toBeGreaterThan(since + 3 * DAY_MS);
  expect(await scheduledRuns(since)).toHaveLength(1);
});

test('a template that has changed since it was approved asks again, and one that has gone is reported', async () => {
  const id = await schedule();
  await updateSchedule(core().state, id, (it) => it && { ...it, templateDigest: 'earlier' });
  const run = await fire(id);
  await bot.message(run, 'prompt');
  expect(bot.calls(run)).not.toContain('run call');
  expect(await reply('schedules')).toContain('template has changed');

  await updateSchedule(core().state, id, (it) => it && { ...it, template: 'gone' });
  const failed = (await fireSchedule(core(), id, now() + 60_000)) as string;
  expect(textOf(await bot.message(failed, 'answer'))).toMatch(new RegExp(`no template "gone"[^]*${id}`));
});

test("a deactivated creator's run does nothing and is reported, as is a run whose channel is archived", async () => {
  const id = await schedule();
  const leaver = slack.addUser({ name: 'leaver', deleted: true });
  await updateSchedule(core().state, id, (it) => it && { ...it, user: leaver.id });
  const refused = await fire(id);
  expect(textOf(await bot.message(refused, 'answer'))).toMatch(new RegExp(`deactivated[^]*${id}`));
  expect(bot.calls(refused)).toEqual([]);

  const channel = slack.addChannel({ name: 'old' });
  const orphan = await schedule(undefined, { channel: 'old' });
  channel.archived = true;
  expect((await bot.message(await fire(orphan), 'answer')).channel).toBe(slack.dm('member').id);
});

test("people see and change only their own and this channel's schedules, and admins all", async () => {
  const id = await schedule(undefined, { user: 'approver', channel: 'leadership' });
  expect(await reply('schedules')).not.toContain(id);
  expect(await reply('schedules', { user: 'approver' })).toContain(id);
  expect(await reply(`pause ${id}`)).toContain('There is no schedule');

  const direct = await bot.command(`/skill run schedule.delete id=${id}`);
  await bot.press(direct, 'Approve');
  expect((await bot.finished(direct)).reply).toContain('There is no schedule');

  const { ts } = await bot.ask('schedules', { user: 'admin' });
  expect(textOf(await slack.waitFor(() => slack.thread('general', ts)[0]))).toContain('There are no schedules');
  const { run } = await bot.ask(`delete ${id}`, { user: 'admin' });
  await bot.press(run, 'Approve', 'admin');
  expect(await stored(id)).toBeUndefined();
  expect(await fire(id)).toBeUndefined();
});

test.each([
  ['pag when=hourly', /Did you mean page/],
  ['page team=ops', /Give one time/],
  ['page team=ops when=weekdays 09:00', /quotes around spaces/],
  ['page when=hourly', /team/],
  ['page team=ops taem=x colour=red when=hourly', /no parameter/],
  ['payroll when=hourly', /needs a grant/],
  ['vault key=hunter2 when=hourly', /cannot keep a sensitive value/],
])('"schedule %s" says what is wrong, and starts nothing', async (words, reason) => {
  const text = await reply(`schedule ${words}`);
  expect(text).toMatch(reason);
  expect(text).toContain('Nothing was scheduled');
});

test('terms that leave out an effect are refused, as is a twenty-first schedule', async () => {
  const id = await schedule();
  const { templateDigest: digest, ...first } = await stored(id);
  const terms = `template=page parameters={"team":"ops"} cron="0 9 * * *" timezone=UTC template_digest=${digest}`;
  const forged = await bot.command(`/skill run schedule.create ${terms} next_times=soon approved_in_advance=nothing`);
  await bot.press(forged, 'Approve');
  expect((await bot.finished(forged)).reply).toContain('no longer what you were shown');

  for (let count = 10; count < 29; count++)
    await updateSchedule(core().state, `s000000${count}`, () => ({ ...first, id: `s000000${count}` }));
  const run = await bot.command('/project schedule page team=ops when=hourly');
  await bot.press(run, 'Approve');
  expect((await bot.finished(run)).reply).toContain('You have 20 schedules');
});
