import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig } from '../../../bot/catalog/config/load-config.ts';
import { describeProblem } from '../../../bot/catalog/registry/registry.ts';
import { findDeclared } from '../../../bot/operations/triggers/declared-schedules.ts';
import { fireSchedule } from '../../../bot/operations/triggers/fire-schedule.ts';
import { allSchedules } from '../../../bot/operations/triggers/schedules.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../../support/bot.ts';
import { probeFolder } from '../../support/probes.ts';

const digest = { template: 'digest', channel: 'C0OPS', when: 'mon 09:00', timezone: 'Europe/Berlin' };
// A Sunday.
let offsetMs = Date.parse('2027-03-07T12:00:00Z') - Date.now();
const now = () => Date.now() + offsetMs;
const bot = await sharedProbeBot({
  adapt: (parts) => ({ ...parts, now }),
  templates: {
    two_words: 'steps: [{ name: look, skill: probe.read }]',
    digest:
      'parameters: [{ name: day, type: date }]\nsteps: [{ name: post, skill: probe.write, input: { day: "{{ day }}" } }]',
  },
  config: {
    schedules: {
      weekly: { ...digest, parameters: { day: 'yesterday' } },
      unnamed: { ...digest, when: '0 9 1 1 *' },
      slip: { ...digest, when: '0 9 1 1 *', parameters: { dya: 1 } },
    },
    rules: [
      { skills: ['probe.write'], allow: ['template:digest', 'template:digets'] },
      { templates: ['digest'], allow: ['service:weekly', 'members'] },
    ],
  },
});
const core = () => bot.local.engine;
const reply = async (text: string) =>
  textOf((await bot.slack.command({ command: '/project', text, channel: 'ops' })).body);

test('a schedule in skillhand.yaml runs unasked as its service, and makes up a time that passed while the bot was down', async () => {
  offsetMs += 86_400_000;
  await bot.restart();
  const run = await bot.slack.waitFor(async () => (await findDeclared(core(), 'weekly'))?.lastRun);
  expect(await bot.finished(run)).toMatchObject({
    status: 'completed',
    user: 'service:weekly',
    channel: 'C0OPS',
    steps: { post: { input: { day: '2027-03-07' } } },
    reply: expect.stringContaining('Mon 8 Mar 2027 09:00 (Europe/Berlin). It is late'),
  });
  expect(await reply('schedules')).toMatch(new RegExp(`weekly[\\s\\S]*skillhand.yaml.*${run}`));
  expect(await reply('delete weekly')).toContain('weekly is in skillhand.yaml');
});

test('a service borrows nothing from a template that it is not named for', async () => {
  const { status, reply } = await bot.finished(await fireSchedule(core(), 'unnamed', now()));
  expect([status, reply]).toEqual(['failed', expect.stringContaining('may not start digest')]);
});

test('a slip in a schedule or a rule is named with its line', () => {
  expect(core().catalog().problems.map(describeProblem)).toEqual([
    expect.stringMatching(/skillhand.yaml:\d+: rules.0.allow: There is no template "digets". Did you mean digest\?/),
    expect.stringMatching(/skillhand.yaml:\d+: schedules.slip.parameters: digest has no parameter "dya"/),
  ]);
  const folder = probeFolder();
  folder.write('skillhand.yaml', stringify({ schedules: { a: { ...digest, when: 'mon 9' } } }));
  expect(() => loadConfig(folder.dir)).toThrow(/skillhand.yaml:5: schedules.a.when: I cannot read "mon 9"/);
  folder.remove();
});

test('a template is scheduled in plain words, once its terms are confirmed', async () => {
  const { id, waiting_for } = await bot.chat('run digest every Monday at 9am');
  expect(waiting_for).toMatchObject([{ calls: [{ input: { cron: '0 9 * * 1', template: 'digest' } }] }]);
  expect(await allSchedules(core().state)).toEqual([]);
  await bot.press(id, 'Approve');
  expect((await bot.finished(id)).reply).toMatch(/will first start digest on Mon .* 09:00 \(America\/New_York\)/);
});

test.for([
  'run two_words every weekday at 9am',
  'schedule two_words weekdays 09:00',
  'Every weekday at 9am, run two_words',
])('"%s" asks to schedule the template, and does not run it', async (text) => {
  const { waiting_for } = await bot.chat(text);
  expect(waiting_for).toMatchObject([{ calls: [{ input: { cron: '0 9 * * 1,2,3,4,5', template: 'two_words' } }] }]);
});

test('a request that has just worked is scheduled too, and then runs with the same values and no planner', async () => {
  const { threadTs } = await bot.chat('ping db1');
  const { id } = await bot.chat('do this every weekday at 08:30', { threadTs });
  await bot.press(id, 'Approve');
  const schedule = (await bot.finished(id)).steps.create?.output.id;
  const run = await bot.finished(await fireSchedule(core(), schedule, now()));
  expect(run).toMatchObject({
    status: 'completed',
    user: 'U0MEMBER',
    rounds: [],
    steps: { ping: { input: { host: 'db1' } } },
  });
  expect((await bot.chat('do this every weekday at 08:30')).reply).toContain('Nothing has run here to repeat');
});

test('an edit to the file adds and removes schedules while the bot runs', async () => {
  bot.folder.write(
    'skillhand.yaml',
    stringify({ skills: [], schedules: { fresh: { ...digest, template: 'two_words', when: 'hourly' } } }),
  );
  await bot.slack.waitFor(() => core().state.get('declared-schedules', 'fresh'));
  offsetMs += 7 * 86_400_000;
  const run = await bot.slack.waitFor(async () => (await findDeclared(core(), 'fresh'))?.lastRun);
  expect((await bot.finished(run)).user).toBe('service:fresh');
  expect(await fireSchedule(core(), 'weekly', now())).toBeUndefined();
});
