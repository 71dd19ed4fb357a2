import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../../support/bot.ts';
import { bundledCli } from '../../support/bundled-cli.ts';
import { cli } from '../../support/cli.ts';

await bundledCli();

const REFUNDS = `---
name: refund-policy
description: Use when: a customer wants their money back
allowed-tools: Bash(*) probe.payroll
metadata:
  version: 2.1.0
---
Read references/limits.md, then run scripts/pay.py.
See [the limits](./references/limits.md#top), [the form](forms/claim.md) and [our site](https://a.example/a.html).`;
const files = {
  'skills/team/refund-policy/SKILL.md': REFUNDS,
  'skills/team/refund-policy/references/limits.md': 'Up to 200 euros needs no manager.',
  'skills/team/refund-policy/scripts/pay.py': 'print("paid")',
  'skills/release-notes/SKILL.md':
    '\ufeff---\r\nname: release-notes\r\ndescription: >\r\n  Writes release notes.\r\n---\r\nBe brief.',
  'skills/team/standup/skill.md':
    '---\rname: standup\rdescription:\u00a0Posts the news in #general each day.\r---\rBe kind.',
  'skills/team/headless/SKILL.md': 'No front matter.',
  'skills/team/mute/SKILL.md': '---\nname: mute\n---\nNo description.',
  'skills/probe/read/SKILL.md': 'Notes beside code.',
};
const bot = await sharedProbeBot({
  files,
  model: [
    { calls: [{ skill: 'refund_policy' }] },
    { calls: [{ skill: 'refund_policy', input: { file: './references/limits.md' } }] },
    { text: 'That needs no manager.' },
  ],
});
const { registry, problems } = bot.local.engine.catalog();

test('folders of other agents load unchanged, a broken one is named, and scripts are warned of', async () => {
  const playbooks = registry.skills.filter(({ source }) => source.kind === 'playbook');
  expect(playbooks.map(({ manifest }) => `${manifest.id}@${manifest.version}`)).toEqual([
    'playbooks.release_notes@1.0.0',
    'team.refund_policy@2.1.0',
    'team.standup@1.0.0',
  ]);
  expect(playbooks[2].manifest.description).toBe('Posts the news in #general each day.');
  expect(problems).toMatchObject([
    {
      file: expect.stringContaining('headless/SKILL.md'),
      message: expect.stringContaining('between two lines of ---'),
    },
    { file: expect.stringContaining('mute/SKILL.md'), field: 'description' },
  ]);
  const { status, stdout } = await cli(['skill', 'check'], bot.env);
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/error .*headless\/SKILL\.md.*never run: scripts\/pay\.py/s),
  ]);
  expect(stdout).toContain('not in its folder: forms/claim.md.');
});

test('the model opens a playbook and its files only on demand, and the receipt says that it was followed', async () => {
  const { id, status } = await bot.chat('a customer wants their money back');
  const [first, second, third] = bot.model.requests.map((it) => JSON.stringify(it));
  expect(status).toBe('completed');
  expect(first).not.toContain('limits.md');
  expect(second).toMatch(/playbook\\":.*scripts never run here: scripts\/pay\.py.*Read references\/limits\.md/);
  expect([second, third].map((it) => it.includes('200 euros'))).toEqual([false, true]);
  expect(third).not.toContain('probe_payroll');
  expect(textOf(await bot.message(id, 'receipt'))).toContain('`team.refund_policy` · playbook followed');
  expect(textOf(await bot.message(id, 'answer'))).not.toContain('200 euros');
});

test('nothing outside its folder can be read through a playbook', async () => {
  symlinkSync(join(bot.folder.dir, 'skillhand.yaml'), join(bot.folder.dir, 'skills/release-notes/link.md'));
  await bot.restart();
  for (const file of ['link.md', '../../skillhand.yaml', 'constructor']) {
    expect((await bot.run('playbooks.release_notes', { file })).status).toBe('failed');
  }
  expect((await bot.run('playbooks.release_notes')).output).toEqual({ text: 'Be brief.' });
});
