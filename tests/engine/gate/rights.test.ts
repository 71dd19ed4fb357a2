import { describe, expect, test } from 'vitest';
import { listRuns } from '../../../bot/engine/record/list-runs.ts';
import { assembleCore } from '../../../bot/homes/assemble-core.ts';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { probeBot, sharedProbeBot } from '../../support/bot.ts';
import { admin, call, command, rig, until } from '../../support/governed.ts';
import { probe } from '../../support/probes.ts';

const rigged = rig();
const bot = await sharedProbeBot({
  adapt: rigged.adapt,
  model: () => ({ text: 'Nothing to do.' }),
  files: { 'skills/hr/review/skill.yaml': probe('Reads a review.', { permission: 'granted' }) },
  config: {
    roles: { finance: ['@approvers'] },
    outsiders: ['U0EXTERNAL'],
    rules: [
      { skills: ['probe.payroll'], allow: ['finance'] },
      { skills: ['hr.*'], channels: ['C0SHARED'], allow: ['finance'] },
      { skills: ['probe.ping'], channels: ['C0OPS'], deny: ['members'] },
      { skills: ['probe.ping'], args: { host: ['vault'] }, deny: ['@engineering'] },
      { skills: ['probe.page'], args: { team: ['prod'] }, approvers: ['@ops'] },
    ],
  },
});
const run = (words: string, user?: string, channel?: string) => command(bot, `/skill run ${words}`, user, channel);
const replyTo = async (text: string, user = 'member') => {
  const before = bot.slack.workspace.messages.length;
  await bot.slack.command({ command: '/skill', text, user });
  return textOf(await bot.slack.waitFor(() => bot.slack.workspace.messages[before]));
};

describe('skillhand.yaml', () => {
  test.each([
    ['a member uses a plain skill', 'probe.read', 'member', 'general', /It worked/],
    ['a skill with a secret needs a grant', 'probe.payroll', 'member', 'general', /needs a grant.*admin: U0ADMIN/],
    ['a role made of a user group holds its grant', 'probe.payroll', 'approver', 'general', /It worked/],
    ['an admin needs no grant', 'probe.payroll', 'admin', 'general', /It worked/],
    ['a grant does not hold in a shared channel', 'probe.payroll', 'approver', 'partners', /shared with outsiders/],
    ['nor does being an admin', 'probe.payroll', 'admin', 'partners', /shared with outsiders/],
    ['administration is off in a shared channel', 'admin.rights', 'admin', 'partners', /shared with outsiders/],
    ['a grant that names a shared channel holds there', 'hr.review', 'approver', 'partners', /It worked/],
    ['and nowhere else', 'hr.review', 'approver', 'general', /needs a grant/],
    ['a refusal in a channel binds admins too', 'probe.ping host=a', 'admin', 'ops', /not allowed for you here/],
    ['a refusal of a value ignores its case', 'probe.ping host=Vault', 'member', 'general', /not allowed for you/],
    ['and spares other values', 'probe.ping host=a', 'member', 'general', /It worked/],
  ])('%s', async (_, words, user, channel, reply) => {
    const view = await run(words, user, channel);
    expect(view.reply).toMatch(reply);
    expect(bot.calls(view.id)).toHaveLength(view.status === 'completed' ? 1 : 0);
  });

  test('a guest is refused on record, before any model call', async () => {
    const before = bot.model?.requests.length;
    const view = await bot.finished((await bot.ask('read the gauge', { user: 'guest' })).run);
    expect(view).toMatchObject({ status: 'failed', user: 'U0GUEST', reply: expect.stringMatching(/full members/) });
    expect(bot.model?.requests.length).toBe(before);
  });

  test('an outsider who is named is let in, and gets no internal data', async () => {
    const ask = async (text: string) =>
      bot.finished((await bot.ask(text, { user: 'external', channel: 'partners' })).run);
    expect((await ask('skill run probe.read')).status).toBe('completed');
    expect((await ask('skill run probe.payroll')).reply).toMatch(/shared with outsiders/);
  });

  test('the model and the list offer people only what they may use', async () => {
    const offered = async (user: string) => {
      await bot.finished((await bot.ask('read the payroll', { user })).run);
      return JSON.stringify(bot.model?.requests.at(-1)?.body);
    };
    expect(await offered('member')).not.toMatch(/Reads the payroll/);
    expect(await offered('approver')).toMatch(/Reads the payroll/);
    expect(await offered('admin')).not.toMatch(/admin[._]+grant/);
    expect(await replyTo('list')).not.toMatch(/probe\.payroll|admin\./);
  });

  test('a value that needs a second person waits for one, who is not the requester', async () => {
    const id = await bot.command('/skill run probe.page team=prod', { user: 'approver' });
    await bot.press(id, 'Approve', 'approver');
    for (const user of ['approver', 'member']) await bot.press(id, 'Approve', user);
    expect(bot.calls(id)).toEqual([]);
    await bot.press(id, 'Approve', 'admin');
    expect((await bot.finished(id)).status).toBe('completed');
  });

  test('an allow-list binds everyone but the operator, and leaves administration open', async () => {
    const strict = await probeBot({ config: { allowed_skills: ['probe.read'] } });
    expect((await command(strict, '/skill run probe.ping host=a', 'admin')).reply).toMatch(/is not allowed here/);
    expect((await call(strict, 'probe.ping', { host: 'a' })).status).toBe('completed');
    expect((await admin(strict, 'rights')).reply).toMatch(/Only these skills are allowed: probe.read/);
  });
});

describe('an admin', () => {
  test('grants, revokes and forgets, and each change is a run on record', async () => {
    const granted = await admin(bot, 'grant @member probe.payroll');
    expect((await run('probe.payroll')).status).toBe('completed');
    await admin(bot, 'revoke U0MEMBER probe.payroll');
    expect((await run('probe.payroll')).reply).toMatch(/not allowed for you/);
    await admin(bot, 'forget U0MEMBER probe.payroll');
    expect((await run('probe.payroll')).reply).toMatch(/needs a grant/);

    expect(granted.steps.grant?.input).toEqual({ who: 'U0MEMBER', skill: 'probe.payroll' });
    expect(await listRuns(bot.local.engine, { skill: 'admin.grant' }, 5)).toMatchObject([{ user: 'U0ADMIN' }]);
  });

  test('overrides a grant in skillhand.yaml, even for a run that is waiting', async () => {
    const waiting = await bot.command('/skill run probe.write', { user: 'approver' });
    await bot.message(waiting, 'prompt');
    await admin(bot, 'revoke finance probe.*');
    await bot.press(waiting, 'Approve', 'approver');
    expect((await bot.finished(waiting)).status).toBe('failed');
    expect((await run('probe.payroll', 'approver')).status).toBe('failed');
    expect(textOf(await bot.message((await admin(bot, 'rights')).id, 'answer'))).toMatch(/deny.*finance.*command/);
    await admin(bot, 'forget finance probe.*');
  });

  test('is the only one who can, until they add another', async () => {
    const attempt = () => command(bot, '/skill grant service:ci probe.read');
    expect((await attempt()).reply).toMatch(/is for admins/);
    await admin(bot, 'add-admin @engineering');
    expect((await attempt()).status).toBe('completed');
    await admin(bot, 'remove-admin @engineering');
    expect((await attempt()).status).toBe('failed');
  });

  test('turns a skill off for everyone, in other workers too, and on again', async () => {
    const other = assembleCore(rigged.parts);
    expect((await other.policy()).off).toEqual([]);
    await admin(bot, 'disable probe.read');
    expect((await run('probe.read')).reply).toMatch(/has been turned off/);
    expect((await call(bot, 'probe.read')).code).toBe(403);
    expect(await replyTo('list')).not.toMatch(/probe\.read/);
    await until(async () => (await other.policy()).off?.includes('probe.read'));
    await admin(bot, 'enable probe.read');
    expect((await run('probe.read')).status).toBe('completed');
  });

  test.each([
    ['grant Dana probe.read', /"Dana" names nobody/],
    ['grant U0MEMBER probe.raed', /Did you mean probe.read/],
    ['disable admin.*', /cannot be turned off/],
    ['grant U0MEMBER admin.stats', /for admins alone/],
    ['remove-admin U0ADMIN', /skillhand.yaml/],
    ['forget U0MEMBER probe.ping', /No admin granted/],
  ])('is told what is wrong with "%s"', async (words, reply) => {
    expect(await admin(bot, words)).toMatchObject({ status: 'failed', reply: expect.stringMatching(reply) });
  });

  test('is shown the usage when a word is missing', async () => {
    expect(await replyTo('grant U0MEMBER', 'admin')).toMatch(/Use: \/skill grant WHO SKILL \[CHANNEL]/);
  });
});
