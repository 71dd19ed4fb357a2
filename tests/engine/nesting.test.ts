import { expect, test } from 'vitest';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({
  templates: {
    owner: `
parameters: [{ name: service, required: true }, { name: tier, type: integer, default: 2 }]
variables: { label: "{{ service }}-{{ tier }}" }
steps:
  - { name: look, skill: probe.read, input: { user: "on-{{ label }}" } }
  - { name: note, skill: probe.write, needs: [look], input: { about: "{{ label }}" } }
output: { user: "{{ steps.look.output.user }}" }
reply: Paged for {{ service }}.`,
    both: `
parameters: [{ name: service, required: true }, { name: fault }]
steps:
  - { name: one, template: owner, input: { service: "{{ service }}" } }
  - { name: two, template: owner, input: { service: db, tier: 1 }, needs: [one] }
  - { name: never, template: owner, input: { service: x }, if: service == 'other' }
  - { name: look, skill: probe.read, input: { fault: "{{ fault }}", saw: "{{ steps.two.output.user }}" }, on_error: rollback }
reply: "{{ steps.one.message }} {{ steps.one.output.user }} {{ steps.look.output.saw }}"`,
    late: `
parameters: [{ name: tier, type: object }]
steps:
  - { name: find, skill: probe.read, input: { data: "{{ tier }}" } }
  - { name: one, template: owner, input: { service: web, tier: "{{ steps.find.output.tier }}" } }`,
    borrow: `
parameters: [{ name: what, required: true }, { name: fault }]
lock: "borrow-{{ what }}"
steps: [{ name: take, skill: probe.write, input: { fault: "{{ fault }}" } }]
finally: [{ name: return, skill: probe.set, input: { what: "{{ what }}" } }]`,
    middle: `
parameters: [{ name: fault }]
steps: [{ name: loan, template: borrow, input: { what: key, fault: "{{ fault }}" } }]`,
    errand: `
parameters: [{ name: early }, { name: inside }, { name: after }]
steps:
  - { name: before, skill: probe.read, input: { fault: "{{ early }}" } }
  - { name: trip, template: middle, needs: [before], input: { fault: "{{ inside }}" } }
  - { name: after, skill: probe.read, needs: [trip], input: { fault: "{{ after }}", times: 1 } }`,
    holds: `
steps:
  - { name: b, template: borrow, input: { what: b } }
  - { name: a, template: borrow, input: { what: key } }
  - { name: wait, ask: { question: Done? } }`,
    signed: 'approval: { by: [U0ADMIN] }\nsteps: [{ name: ship, skill: probe.write }]',
    countersigned: 'approval: { by: [U0APPROVER] }\nsteps: [{ name: inner, template: signed }]',
  },
});

test('a template used twice is one run, with one preview that shows the inner arguments, and outputs that flow', async () => {
  const run = await bot.command('/project run both service=web');
  const shown = textOf(await bot.message(run, 'prompt'));
  expect(shown).toMatch(/one\.note[\s\S]*"web-2"[\s\S]*two\.note[\s\S]*"db-1"/);
  expect(shown).not.toContain('never');
  await bot.press(run, 'Approve');
  const view = await bot.finished(run);
  expect(view).toMatchObject({ status: 'completed', reply: 'Paged for web. on-web-2 on-db-1' });
  expect(view.approvals).toHaveLength(1);
  expect(view.steps['two.look']?.needs).toEqual(['one']);
  expect(bot.calls(run)).toEqual(['run one.look', 'run one.note', 'run two.look', 'run two.note', 'run look']);
});

test('one rollback undoes the inner steps, last first', async () => {
  const { id, status } = await bot.run('both', { service: 'web', fault: '400' });
  expect(status).toBe('rolled_back');
  expect(bot.calls(id).slice(-2)).toEqual(['undo two.note', 'undo one.note']);
});

test("a value from a step gets the inner template's default if it is null, and its checks if it is not", async () => {
  expect((await bot.run('late', { tier: {} })).steps['one.note']?.input).toEqual({ about: 'web-2' });
  const { id, status, reply } = await bot.run('late', { tier: { tier: 'gold' } });
  expect([status, bot.calls(id)]).toEqual(['failed', ['run find']]);
  expect(reply).toMatch(/one:input failed: .*tier/);
});

test.for([
  [{}, ['before', 'trip.loan.take', 'trip.loan.return', 'after']],
  [{ inside: '400' }, ['before', 'trip.loan.take', 'trip.loan.return']],
  [{ early: '400' }, ['before']],
])("an inner template's clean-up runs as that template ends, if it began: %j", async ([input, steps]) => {
  expect(bot.calls((await bot.run('errand', input)).id)).toEqual(steps.map((step) => `run ${step}`));
});

test('a retry of a later step does not repeat the clean-up of a template that had ended', async () => {
  const run = await bot.command('/project run errand after=400');
  await bot.press(run, 'Approve');
  await bot.slack.click({ message: await bot.message(run, 'receipt'), label: 'Retry' });
  expect((await bot.outcome(run)).status).toBe('completed');
  expect(bot.calls(run).slice(2)).toEqual(['run trip.loan.return', 'run after', 'run after']);
});

test("the run holds each inner template's lock until it ends", async () => {
  const holder = await bot.run('holds');
  const queued = await bot.command('/project run borrow what=key');
  await bot.slack.waitFor(() => bot.slack.workspace.messages.find((it) => textOf(it).includes('lock borrow-key')));
  await bot.command(`/project cancel ${holder.id}`, { user: 'admin' });
  await bot.press(queued, 'Approve');
  expect((await bot.finished(queued)).status).toBe('completed');
});

test("an inner effect needs both templates' approvers", async () => {
  const run = await bot.command('/project run countersigned');
  for (const user of ['member', 'admin']) await bot.press(run, 'Approve', user);
  expect(bot.calls(run)).toEqual([]);
  await bot.press(run, 'Approve', 'approver');
  expect((await bot.finished(run)).status).toBe('completed');
});
