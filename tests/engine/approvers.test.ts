import { describe, expect, test } from 'vitest';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { mentionsIn, textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';
import { admin, open } from '../support/governed.ts';

const needing = (by: string) => `lock: deploy\napproval: { by: ${by} }\nsteps: [{ name: ship, skill: probe.write }]`;
const bot = await sharedProbeBot({
  templates: {
    guarded: needing('["@ops"]'),
    lonely: needing('["@engineering", "@nobody", U0GUEST, gone@example.com]'),
    sized: `parameters: [{ name: size, required: true }]\nsteps: [{ name: ship, skill: probe.write }]`,
  },
});
const { slack } = bot;
const { member, bot: botUser } = slack.users;
slack.addChannel({ name: 'backstage', kind: 'private', members: [member, botUser] });

const copiesOf = (run: string) =>
  slack.workspace.messages.filter(
    ({ metadata }) => metadata?.event_payload.run === run && String(metadata.event_payload.key).startsWith('copy'),
  );
const shownHome = (user: string) => textOf({ blocks: slack.home(user)?.blocks });

describe('a second person', () => {
  test('who is in the channel is mentioned there, and gets no direct message', async () => {
    const run = await bot.command('/project run guarded');
    await bot.press(run, 'Approve');
    expect(mentionsIn(await bot.message(run, 'prompt'))).toEqual(expect.arrayContaining(['U0APPROVER', 'U0ADMIN']));
    expect(copiesOf(run)).toEqual([]);
    await bot.press(run, 'Decline', 'approver');
  });

  test.for([
    ['dm', 'Approve', 'completed'],
    ['backstage', 'Decline', 'cancelled'],
  ])('is reached from %s, and every copy closes when one decides', async ([channel, label, status]) => {
    const run = await bot.command('/project run guarded', { channel });
    await bot.press(run, 'Approve');
    const copies = copiesOf(run);
    expect(copies.map((it) => it.channel)).toEqual([slack.dm('approver').id, slack.dm('admin').id]);
    expect(textOf(copies[0])).toMatch(/guarded.*U0MEMBER[\s\S]*probe\.write/);
    await slack.openHome('admin');
    expect(shownHome('admin')).toContain(run);

    await slack.click({ message: copies[0], label, user: 'approver' });
    expect((await bot.finished(run)).status).toBe(status);
    for (const copy of copiesOf(run)) {
      expect(textOf(copy)).toMatch(/(Approved|Declined) by <@U0APPROVER>/);
      expect(copy.blocks.map(({ type }) => type)).not.toContain('actions');
    }
  });

  test('is reached from a run that has no channel', async () => {
    const run = await open(bot, { kind: 'template', template: 'guarded', input: {} });
    await slack.click({ message: await slack.waitFor(() => copiesOf(run)[0]), label: 'Approve', user: 'approver' });
    await bot.local.driver.idle();
    expect((await bot.view(run)).status).toBe('completed');
  });

  test('who does not exist fails the run at once, and frees its lock', async () => {
    for (const channel of ['general', 'dm']) {
      const run = await bot.command('/project run lonely', { channel });
      await bot.press(run, 'Approve');
      expect(await bot.finished(run)).toMatchObject({
        status: 'failed',
        reply: expect.stringMatching(/@engineering.*nobody other than you.*Ask an admin/),
      });
      expect(bot.calls(run)).toEqual([]);
    }
  });
});

test('the App Home shows what its form started, without being opened again', async () => {
  await slack.openHome('member');
  const blocks = slack.home('member').blocks.filter((block) => textOf({ blocks: [block] }).includes('sized'));
  await slack.click({ view: { ...slack.home('member'), blocks }, label: blocks[0].accessory.text.text });
  const run = runIdOf(slack.modal().id);
  await slack.submit({ values: { size: 'large' } });
  await bot.message(run, 'prompt');
  await bot.local.driver.idle();
  expect(shownHome('member')).toMatch(new RegExp(`Waiting for you[^]*${run}[^]*Your latest runs`));
});

test.for([
  ['revoke @enginering probe.*', /That names nobody.*no user group/],
  ['grant nobody@example.com probe.payroll', /That names nobody/],
  ['add-admin U0TYPO', /That names nobody/],
  ['revoke service:nightly probe.read', /That names nobody/],
  ['grant U0GUEST probe.payroll', /U0GUEST is a guest.*outsiders in skillhand\.yaml/],
  ['add-admin U0EXTERNAL', /another organisation/],
])('"%s" changes nothing, and says why', async ([words, reason]) => {
  expect(await admin(bot, words)).toMatchObject({ status: 'failed', reply: expect.stringMatching(reason) });
  expect(await bot.local.engine.controls.read()).toMatchObject({ rights: [], admins: [] });
});

test('a revoked skill that is asked for by name is refused, with whom to ask and nothing in its place', async () => {
  await admin(bot, 'revoke @engineering probe.ping');
  const { run } = await bot.ask('use probe.ping to read the gauge');
  expect(textOf(await bot.message(run, 'answer'))).toMatch(
    /probe\.ping is not allowed for you here.*Ask an admin.*U0ADMIN/,
  );
  expect(textOf(await bot.message(run, 'answer'))).not.toContain('probe.read');
  expect(bot.calls(run)).toEqual([]);
});
