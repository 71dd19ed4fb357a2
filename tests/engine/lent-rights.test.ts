import { expect, test } from 'vitest';
import { configSchema } from '../../bot/catalog/config/config.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { probeBot, sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({
  config: {
    rules: [
      { skills: ['probe.write', 'probe.set'], allow: ['template:loan'] },
      { templates: ['loan'], allow: ['@engineering'] },
      { templates: ['outer'], approvers: ['U0ADMIN'] },
      { templates: ['open*'], deny: ['U0APPROVER'] },
    ],
  },
  templates: {
    loan: 'steps: [{ name: take, skill: probe.write }, { name: hold, needs: [take], ask: { question: Done? } }]\nfinally: [{ name: give, skill: probe.set }]',
    outer: 'steps: [{ name: inner, template: loan, if: run.user }]',
    greedy: 'steps: [{ name: inner, template: loan }, { name: more, skill: probe.write }]',
    open_to_most: 'steps: [{ name: look, skill: probe.read }]',
  },
});
const replyTo = async (line: string, user = 'member') => (await bot.outcome(await bot.command(line, { user }))).reply;

test('a lent skill runs as a step of its template, and so does its undo', async () => {
  const run = await bot.command('/project run loan');
  await bot.press(run, 'Approve');
  await bot.reply(run, 'yes');
  expect((await bot.finished(run)).status).toBe('completed');
  await bot.press(await bot.command(`/project undo ${run}`), 'Approve');
  expect((await bot.view(run))?.steps.take?.status).toBe('undone');
});

test.for([
  ['/skill run probe.write', 'member', 'probe.write runs only as a step of loan'],
  ['/project run greedy', 'member', 'probe.write runs only as a step of loan'],
  ['/project run loan', 'approver', 'You may not start loan here'],
  ['/project run outer', 'approver', 'You may not start loan here'],
  ['/project run open_to_most', 'approver', 'You may not start open_to_most here'],
])('%s by %s is refused before anything is called', async ([line, user, refusal]) => {
  const before = bot.calls().length;
  expect(await replyTo(line, user)).toContain(refusal);
  expect(bot.calls()).toHaveLength(before);
});

test('a template that is closed to someone is not listed for them, nor theirs to schedule', async () => {
  const say = async (text: string) =>
    textOf((await bot.slack.command({ user: 'approver', command: '/project', text })).body);
  expect(await say('templates')).not.toMatch(/loan|outer|open_to_most/);
  expect(await say('schedule outer when="daily 09:00"')).toContain('You may not start loan');
});

test("a rule about a template closes no skill, and its approvers are asked about that template's effects", async () => {
  expect(await replyTo('/skill run probe.read', 'approver')).toBe('It worked.');
  const run = await bot.command('/project run outer');
  await bot.press(run, 'Approve');
  expect((await bot.view(run))?.waiting_for).toMatchObject([{ party: ['U0ADMIN'] }]);
  await bot.press(run, 'Approve', 'admin');
  expect(bot.calls(run)).toEqual(['run inner.take']);
});

test.each([
  [{ templates: ['a'], skills: ['b.c'] }, /rule of its own/],
  [{ allow: ['template:a'] }, /lists skills/],
  [{ skills: ['b.c'], deny: ['template:a'] }, /To close a template/],
])('the rule %j is refused, as it has no one meaning', (rule, message) => {
  expect(configSchema.safeParse({ rules: [rule] }).error?.message).toMatch(message);
});

test('a bot does not start with a slip in the name of a template that a rule was meant to close', async () => {
  const config = { rules: [{ templates: ['laon'], allow: ['@ops'] }] };
  const starting = probeBot({ config, templates: { loan: 'steps: [{ name: take, skill: probe.write }]' } });
  await expect(starting).rejects.toThrow(/rules.0.templates: There is no template "laon"/);
});
