import { describe, expect, test } from 'vitest';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { probeBot } from '../support/bot.ts';
import { cli } from '../support/cli.ts';
import { probe } from '../support/probes.ts';

const templates = {
  billed: `
steps: [{ name: work, skill: probe.read, input: { fault: 400 } }]
finally: [{ name: charge, skill: probe.page, input: { team: card } }]`,
  tangled: `
steps: [{ name: work, skill: probe.read, input: { fault: 400, times: 1 } }]
finally: [{ name: tidy, skill: probe.read, for_each: [a], input: { fault: 400 } }]`,
  access: `
parameters: [{ name: door, default: front }]
steps:
  - { name: grant, skill: probe.write }
  - { name: wait, needs: [grant], ask: { question: Done? } }
finally: [{ name: revoke, skill: probe.set, input: { door: "{{ door }}" } }]`,
  saga: `
parameters: [{ name: undo_code, type: number, default: 0 }]
steps:
  - { name: grant, skill: probe.write, input: { undo_code: "{{ undo_code }}" } }
  - { name: wait, needs: [grant], ask: { question: Done? } }
  - { name: check, skill: probe.read, needs: [wait], input: { fault: 400 }, on_error: rollback }`,
  optional: `
steps:
  - { name: entry, skill: probe.write }
  - { name: extra, skill: probe.set, on_error: skip }`,
  job: `
approval: { by: ["@approvers"] }
steps: [{ name: deploy, skill: probe.write, for_each: [a], input: { polls: 1, fault: 424, times: 1 } }]`,
  blank: `
steps:
  - { name: first, skill: probe.write }
  - { name: source, skill: probe.read, needs: [first], input: { fault: 404 }, on_error: skip }
finally: [{ name: keep, skill: probe.set, input: { text: "{{ steps.source.output.text }}" } }]`,
  paired: `
approval: { by: ["@approvers"] }
steps: [{ name: grant, skill: probe.write }]
finally: [{ name: revoke, skill: probe.set }]`,
  shaky: `
reply: Shipped.
steps: [{ name: deploy, skill: probe.write, input: { fault: crash } }]`,
};

async function startBot(options = {}) {
  const bot = await probeBot({ templates, ...options });
  const toAdmin = () => bot.slack.workspace.messages.filter(({ channel }) => channel === 'D0ADMIN').map(textOf);
  return Object.assign(bot, {
    alerts: () => toAdmin().filter((text) => text.includes('The clean-up of')),
    admin: async (skill: string, input: object) => expect((await bot.run(skill, input)).status).toBe('completed'),
    async approved(words: string) {
      const run = await bot.command(`/project run ${words}`);
      await bot.press(run, 'Approve');
      return run;
    },
    async steer(text: string, user = 'member') {
      await bot.slack.command({ command: '/project', text, user });
      await bot.local.driver.idle();
    },
  });
}

describe('an approval', () => {
  test('pays for one charge in finally, however often the run is retried', async () => {
    const bot = await startBot();
    const run = await bot.approved('billed');
    const charges = () => bot.calls(run).filter((call) => call === 'run charge').length;
    await bot.steer(`retry ${run} work`);
    expect([charges(), (await bot.view(run)).status]).toEqual([1, 'waiting']);
    await bot.press(run, 'Approve');
    await bot.steer(`resume ${run}`);
    await bot.press(run, 'Decline');
    expect(charges()).toBe(2);
    expect((await bot.view(run)).reply).toContain('charge was never approved');
    expect(bot.alerts()).toEqual([]);
  });

  test('given by --yes pays for one too', async () => {
    const bot = await startBot();
    const { id } = await bot.run('billed');
    expect((await cli(['project', 'retry', id, 'work'], bot.env)).status).toBe(3);
    expect((await cli(['project', 'resume', id, '--yes'], bot.env)).status).toBe(1);
    expect((await cli(['project', 'retry', id, 'work', '--yes'], bot.env)).status).toBe(1);
    expect(bot.calls(id).filter((call) => call === 'run charge')).toHaveLength(3);
  });

  test('of long work that started and then failed is asked of everyone again before a retry', async () => {
    const bot = await startBot();
    const run = await bot.approved('job');
    await bot.press(run, 'Approve', 'approver');
    await bot.steer(`resume ${run}`);
    await bot.press(run, 'Approve');
    expect(bot.calls(run)).toEqual(['run deploy[0]', 'poll deploy[0]']);
    await bot.press(run, 'Approve', 'approver');
    expect((await bot.view(run)).status).toBe('completed');
  });

  test('that is declined keeps a finally step from writing a blank, and the admins are told', async () => {
    const bot = await startBot();
    const run = await bot.approved('blank');
    await bot.press(run, 'Decline');
    expect(bot.calls(run)).toEqual(['run first', 'run source']);
    expect(bot.alerts()).toEqual([expect.stringContaining(': keep.')]);
  });

  test('of a call that could be undone does not cover it once it cannot', async () => {
    const bot = await startBot();
    const run = await bot.command('/skill run probe.write');
    await bot.message(run, 'prompt');
    bot.folder.write('skills/probe/write/skill.yaml', probe('Writes an entry.', { effect: 'irreversible' }));
    await bot.restart();
    await bot.press(run, 'Approve');
    expect(bot.calls(run)).toEqual([]);
    expect(textOf(await bot.message(run, 'prompt'))).toContain('cannot be undone');
    await bot.press(run, 'Approve');
    expect(bot.calls(run)).toEqual(['run write']);
  });

  test('does not ask about a step whose skill is off', async () => {
    const bot = await startBot();
    await bot.admin('admin.disable', { skill: 'probe.set' });
    const prompt = textOf(await bot.message(await bot.command('/project run optional'), 'prompt'));
    expect([prompt.includes('entry'), prompt.includes('extra')]).toEqual([true, false]);
  });
});

describe('approved clean-up', () => {
  test('runs though the requester has since lost the right', async () => {
    const bot = await startBot();
    const [run, saga] = [await bot.approved('access'), await bot.approved('saga')];
    for (const skill of ['probe.set', 'probe.write']) await bot.admin('admin.revoke', { who: 'U0MEMBER', skill });
    await bot.reply(run, 'yes');
    await bot.reply(saga, 'yes');
    expect(bot.calls()).toEqual(['run grant', 'run grant', 'run revoke', 'run check', 'undo grant']);
    expect((await bot.outcome(await bot.command('/skill run probe.set'))).status).toBe('failed');
    expect(bot.alerts()).toEqual([]);
  });

  test('runs though the requester has since lost the account', async () => {
    const bot = await startBot();
    const run = await bot.approved('access');
    bot.slack.users.member.deleted = true;
    await bot.restart();
    expect((await bot.local.engine.directory.person('U0MEMBER')).kind).toBe('deactivated');
    await bot.steer(`cancel ${run}`, 'admin');
    expect(bot.calls(run)).toEqual(['run grant', 'run revoke']);
  });

  test('gains no right that the requester never had, and then the admins are told', async () => {
    const rules = [{ skills: ['probe.set'], deny: ['@engineering'], args: { door: ['vault'] } }];
    const bot = await startBot({ config: { rules } });
    const run = await bot.approved('access door=vault');
    await bot.reply(run, 'yes');
    expect(bot.calls(run)).toEqual(['run grant']);
    expect(bot.alerts()).toEqual([expect.stringMatching(new RegExp(`access \\(run ${run}\\).*: revoke\\.`))]);
    expect((await bot.view(run)).reply).toContain('The admins were told');
  });

  test('is not owed when the second person declines before anything has run', async () => {
    const bot = await startBot();
    const run = await bot.approved('paired');
    await bot.press(run, 'Decline', 'approver');
    expect((await bot.finished(run)).status).toBe('cancelled');
    expect([bot.calls(run), bot.alerts()]).toEqual([[], []]);
  });

  test('that cannot run is told to the admins, whether its skill is off or its undo fails', async () => {
    const bot = await startBot();
    const [run, saga] = [await bot.approved('access'), await bot.approved('saga undo_code=409')];
    await bot.admin('admin.disable', { skill: 'probe.set' });
    await bot.reply(run, 'yes');
    await bot.reply(saga, 'yes');
    expect(bot.alerts()).toEqual([expect.stringContaining(': revoke.'), expect.stringContaining(': undo:grant.')]);
  });
});

test('a run whose work and whose finally both failed can be resumed', async () => {
  const bot = await startBot();
  const { id } = await bot.run('tangled');
  await bot.steer(`resume ${id}`, 'admin');
  expect(bot.calls(id)).toEqual(['run work', 'run tidy[0]', 'run work', 'run tidy[0]']);
});

describe('on the command line', () => {
  test('a skip shows in the status, the exit status and the audit', async () => {
    const bot = await startBot();
    const { id } = await bot.run('shaky');
    const skipped = await cli(['project', 'skip', id, 'deploy'], bot.env);
    expect(skipped.status).toBe(1);
    expect(skipped.stdout).toMatch(/^partial[\s\S]*deploy was skipped by a person[\s\S]*may have had its effect/);
    expect((await cli(['audit', 'search', '--outcome', 'partial'], bot.env)).stdout).toContain(id);
  });

  test('a step that is settled with its output is undone with it', async () => {
    const bot = await startBot();
    const { id } = await bot.run('shaky');
    expect((await cli(['project', 'settle', id, 'deploy', '--output', '{"id":7}'], bot.env)).stdout).toContain(
      'Shipped.',
    );
    expect((await cli(['project', 'undo', id, '--yes'], bot.env)).status).toBe(0);
    expect(bot.ledger().at(-1)).toMatchObject({ op: 'undo', output: { id: 7 } });
  });

  test('a budget that runs out halfway gives exit status 1, and says what was done and how to go on', async () => {
    const bot = await startBot({
      config: { limits: { workspace_tokens_per_day: 1 } },
      model: () => ({ calls: [{ skill: 'probe_read', input: {} }] }),
    });
    const { status, stdout } = await cli(['ask', 'read the gauge, then page ops'], bot.env);
    expect(status).toBe(1);
    expect(stdout).toMatch(/^failed[\s\S]*budget[\s\S]*Already done: read[\s\S]*project resume/);
  });
});
