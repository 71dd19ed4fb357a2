import { describe, expect, test } from 'vitest';
import { mentionsIn, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { probeBot, sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';

const templates = {
  rollout: `
steps:
  - { name: build, skill: probe.write, input: { data: { team: billing } } }
  - { name: announce, skill: probe.page, input: { team: "{{ steps.build.output.team }}", note: live } }
  - { name: record, skill: probe.set, preapproved: true, input: { team: "{{ steps.announce.output.team }}" } }`,
  guarded: `
approval: { by: ["@approvers", U0MEMBER] }
steps: [{ name: ship, skill: probe.write }]`,
  overseen: 'approval: { by: [admins] }\nsteps: [{ name: ship, skill: probe.write }]',
  salaries:
    'parameters: [{ name: month, type: string, required: true }]\nsteps: [{ name: read, skill: probe.payroll }]',
  crowd: `steps: [{ name: each, skill: probe.write, for_each: "{{ (1..20) }}", input: { n: "{{ item }}" } }]`,
};
const bot = await sharedProbeBot({ templates });
const { slack } = bot;
const lastToldTo = (user: string) => textOf(slack.ephemerals(user).at(-1));

describe('a call with an effect', () => {
  test('waits for its requester, through a restart; the first click acts once, and every click is answered', async () => {
    const { run } = await bot.ask('page team=billing');
    const message = await bot.message(run, 'prompt');
    expect(textOf(message)).toMatch(/probe\.page@1\.0\.0.*cannot be undone[\s\S]*team: "billing"/);
    await bot.restart();

    await slack.click({ message, label: 'Approve', user: 'admin' });
    expect(lastToldTo('admin')).toBe('Only the person who asked can decide this.');
    expect(bot.calls(run)).toEqual([]);

    await Promise.all([slack.click({ message, label: 'Approve' }), slack.click({ message, label: 'Approve' })]);
    expect(slack.ephemerals('member').slice(-2).map(textOf).sort()).toEqual([
      'Approved.',
      'That has already been decided.',
    ]);
    expect((await bot.finished(run)).approvals).toMatchObject([{ by: 'U0MEMBER' }]);
    expect(bot.calls(run)).toHaveLength(1);
    expect(textOf(slack.workspace.find(message))).toMatch(/Approved by/);
  });

  test('goes ahead when its approval was stored, though the store never said so', async () => {
    let isMute = false;
    const own = await probeBot({
      adapt(parts) {
        const loseReplies = (next) => async (args) => {
          const reply = await next(args);
          const isPut = args.input.TableName === 'journal' && args.input.Item;
          const isReadBack = args.input.TableName === 'journal' && args.input.Key;
          if (!isMute || !(isPut || isReadBack)) return reply;
          isMute = !isReadBack;
          throw new Error('The reply was lost.');
        };
        parts.dynamo.middlewareStack.add(loseReplies, { step: 'initialize' });
        return parts;
      },
    });
    const { run } = await own.ask('page team=billing');
    const message = await own.message(run, 'prompt');
    await own.local.driver.idle();
    isMute = true;
    expect((await own.slack.click({ message, label: 'Approve' })).status).toBe(500);
    expect((await own.finished(run)).status).toBe('completed');
  });

  test('never happens once it is declined', async () => {
    const { run } = await bot.ask('page team=billing');
    await bot.press(run, 'Decline');
    expect(await bot.finished(run)).toMatchObject({ status: 'cancelled', reply: expect.stringContaining('declined') });
    expect(bot.calls(run)).toEqual([]);
  });

  test('cannot be approved after it has expired', async () => {
    let skippedMs = 0;
    const own = await probeBot({ adapt: (parts) => ({ ...parts, now: () => Date.now() + skippedMs }) });
    const { run } = await own.ask('page team=billing');
    const message = await own.message(run, 'prompt');
    await own.local.driver.idle();
    skippedMs = 25 * 3_600_000;
    await own.slack.click({ message, label: 'Approve' });
    expect(textOf(own.slack.ephemerals('member').at(-1))).toBe('That has expired.');
    await own.restart();
    expect(await own.finished(run)).toMatchObject({ status: 'cancelled', reply: expect.stringContaining('expired') });
    expect(own.calls()).toEqual([]);
  });

  test('is bound to the version that was approved: if that has gone, the run pauses and says so', async () => {
    const own = await probeBot();
    const { run } = await own.ask('write an entry');
    await own.message(run, 'prompt');
    own.folder.write('skills/probe/write/skill.yaml', probe('Writes.', { effect: 'reversible', version: '2.0.0' }));
    await own.restart();
    await own.local.driver.idle();
    expect(await own.view(run)).toMatchObject({
      status: 'waiting',
      reply: expect.stringContaining('probe.write@1.0.0 is no longer'),
    });
    expect(own.calls()).toEqual([]);
  });
});

describe('a project', () => {
  test('shows every step first, asks again only for an argument that was not known, and keeps its template', async () => {
    const run = await bot.command('/project run rollout');
    const preview = textOf(await bot.message(run, 'prompt'));
    expect(preview).toMatch(/build.*can be undone[\s\S]*announce.*cannot be undone/);
    expect(preview).toMatch(
      /team: \(not known yet; you will be asked[\s\S]*team: \(not known yet; this approval covers it/,
    );
    bot.folder.write(
      'templates/rollout.yaml',
      'template: rollout\ndescription: New.\nsteps: [{ name: a, skill: probe.read }]',
    );
    await bot.restart();

    await bot.press(run, 'Approve');
    expect(bot.calls(run)).toEqual(['run build']);
    expect(textOf(await bot.message(run, 'prompt'))).toContain('team: "billing"');
    await bot.press(run, 'Approve');
    expect((await bot.finished(run)).approvals).toHaveLength(2);
    expect(bot.calls(run)).toEqual(['run build', 'run announce', 'run record']);
  });

  test('can need a second person, who is never the requester', async () => {
    const run = await bot.command('/project run guarded');
    await bot.press(run, 'Approve');
    await bot.press(run, 'Approve');
    expect(lastToldTo('member')).toContain('someone other than its requester');
    await bot.press(run, 'Approve', 'admin');
    await bot.press(run, 'Approve', 'guest');
    expect(bot.calls(run)).toEqual([]);

    await bot.press(run, 'Approve', 'approver');
    expect((await bot.finished(run)).approvals.map(({ by }) => by)).toEqual(['U0MEMBER', 'U0APPROVER']);
    expect(textOf(await bot.message(run, 'receipt'))).toMatch(/approved by .*MEMBER.*APPROVER/i);
  });

  test('notifies the people that a role stands for', async () => {
    const run = await bot.command('/project run overseen');
    await bot.press(run, 'Approve');
    expect(mentionsIn(await bot.message(run, 'prompt'))).toContain('U0ADMIN');
  });

  test('that would be refused opens no form, and says whom to ask', async () => {
    const { body } = await slack.command({ command: '/project', text: 'run salaries' });
    expect(textOf(body)).toBe('probe.payroll needs a grant. Ask an admin: <@U0ADMIN>.');
    expect(slack.modal()).toBeUndefined();
  });

  test('attaches the whole preview when it does not fit, and one approval covers each copy of a for_each', async () => {
    const run = await bot.command('/project run crowd');
    await bot.press(run, 'Approve');
    const preview = slack.uploads().find(({ name }) => name.startsWith(`approval-${run}`));
    expect(JSON.parse(preview.bytes.toString())).toHaveLength(20);
    expect((await bot.finished(run)).approvals).toHaveLength(1);
    expect(bot.calls(run)).toHaveLength(20);
  });
});
