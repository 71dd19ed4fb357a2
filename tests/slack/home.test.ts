import { describe, expect, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { SHORTCUT } from '../../bot/slack/app-manifest.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { probe } from '../support/probes.ts';

const bot = await sharedProbeBot({
  config: { rules: [{ skills: ['probe.page'], approvers: ['U0MEMBER', 'U0ADMIN'] }] },
  files: { 'skills/probe/wipe/skill.yaml': probe('Wipes the board.', { permission: 'admin' }) },
  templates: {
    payroll: 'steps: [{ name: read, skill: probe.payroll }]',
    ticket: `
parameters:
  - { name: details, type: text }
  - { name: thread }
  - { name: table, type: file, accept: [csv] }
  - { name: size, type: integer, max: 5, default: 1 }
steps:
  - { name: file, skill: probe.read, input: { details: "{{ details }}", thread: "{{ thread }}", table: "{{ table }}" } }`,
  },
});
const { slack } = bot;

async function homeOf(user: string) {
  await slack.openHome(user);
  return textOf({ blocks: slack.home(user)?.blocks });
}

async function awaitingApproval(channel: string, team: string) {
  const run = await bot.command(`/skill run probe.page team=${team}`, { user: 'approver', channel });
  await bot.press(run, 'Approve', 'approver');
  return run;
}

describe('the App Home', () => {
  test('and "what can you do?" offer each person only what they may use, and a guest only the refusal', async () => {
    const { ts } = await bot.ask('What can you do?');
    const answer = textOf(await slack.waitFor(() => slack.thread('general', ts)[0]));
    for (const text of [answer, await homeOf('member')]) {
      expect(text).toMatch(/probe\.read/);
      expect(text).toMatch(/ticket/);
      expect(text).not.toMatch(/payroll|probe\.wipe|schedule\.create/);
    }
    expect(await homeOf('admin')).toMatch(/probe\.payroll[\s\S]*For admins.*probe\.wipe/);
    expect(await homeOf('guest')).toMatch(/^Skillhand works only for full members[^\n]*$/);
  });

  test('has working buttons for what waits on a person, refreshes, and hides channels that they are not in', async () => {
    const hidden = await awaitingApproval('leadership', 'board');
    const run = await awaitingApproval('ops', 'storage');
    expect(await homeOf('member')).toMatch(/Waiting for you[\s\S]*storage/);
    expect(await homeOf('member')).not.toMatch(new RegExp(`board|${hidden}`));
    expect(await homeOf('admin')).toContain(hidden);
    expect(await homeOf('approver')).not.toContain('Waiting for you');

    await slack.click({ view: slack.home('member'), label: 'Approve' });
    expect(textOf({ blocks: slack.home('member')?.blocks })).not.toContain('Waiting for you');
    expect((await bot.finished(run)).status).toBe('completed');
  });

  test("lists a person's own runs and schedules, until they leave the channel", async () => {
    const channel = slack.addChannel({ name: 'passing', kind: 'private' });
    const run = await bot.command('/project schedule ticket when=hourly', { channel: 'passing' });
    await bot.press(run, 'Approve');
    const direct = await bot.ask('read the gauge', { channel: 'dm' });
    await bot.finished(direct.run);
    expect(await homeOf('member')).toMatch(new RegExp(`${direct.run}[^]*${run}[^]*Your schedules`));
    expect(await homeOf('admin')).not.toContain(run);

    channel.members = channel.members.filter((id) => id !== slack.users.member.id);
    expect(await homeOf('member')).not.toMatch(new RegExp(`${run}|Your schedules`));
  });

  test('stays within what Slack shows when many approvals wait, and says how many more there are', async () => {
    await Promise.all(Array.from({ length: 22 }, () => bot.command('/skill run probe.write')));
    await bot.local.driver.idle();
    expect(await homeOf('member')).toMatch(/\d+ more will show/);
  });
});

describe('the message shortcut', () => {
  const open = async (saying, user = 'member') => {
    const message = await slack.say({ user: 'approver', ...saying });
    await slack.shortcut({ message, user, callbackId: SHORTCUT });
    return message;
  };

  test("starts a template in the message's thread, with its text, link and fitting files", async () => {
    const files = [
      { name: 'photo.png', content: 'x' },
      { name: 'sales.csv', content: 'a\n1\n' },
    ];
    const { ts } = await open({ text: 'The totals are <wrong> & late', files });
    expect(JSON.stringify(slack.modal())).not.toContain('payroll');
    await slack.submit({ values: { template: 'ticket' } });
    const form = slack.modal();
    expect(textOf({ blocks: form?.blocks })).toMatch(/table: sales\.csv\nNot used: photo\.png/);
    expect(Object.keys((await slack.submit({ values: { size: '9' } })).errors)).toEqual(['size']);

    await slack.submit({ values: { size: '2' } });
    const run = runIdOf(form?.id ?? '');
    expect((await bot.message(run, 'answer')).thread_ts).toBe(ts);
    expect(bot.ledger(run)[0].input).toMatchObject({
      details: 'The totals are <wrong> & late',
      thread: `https://example.slack.com/archives/C0GENERAL/p${ts.replace('.', '')}`,
      table: { name: 'sales.csv', size: 4 },
    });
  });

  test('says when a message is longer than a form holds', async () => {
    await open({ text: 'word '.repeat(900) });
    await slack.submit({ values: { template: 'ticket' } });
    expect(textOf({ blocks: slack.modal()?.blocks })).toContain('only the first 3000 characters');
  });

  test('shows a guest only the refusal', async () => {
    await open({ text: 'hello' }, 'guest');
    expect(textOf({ blocks: slack.modal('guest')?.blocks })).toMatch(/^Skillhand works only for full members[^\n]*$/);
  });
});
