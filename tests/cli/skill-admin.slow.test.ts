import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundledCli } from '../support/bundled-cli.ts';
import { cli } from '../support/cli.ts';
import { type ProbeFolderOptions, probe, probeFolder } from '../support/probes.ts';

await bundledCli();

function skillCommand(options: ProbeFolderOptions) {
  const folder = probeFolder(options);
  onTestFinished(folder.remove);
  const env = { ...folder.env, SKILLHAND_DIR: folder.dir, SKILLHAND_DATA_DIR: join(folder.dir, '.data') };
  return (line: string) => cli(['skill', ...line.split(' ')], env);
}

test('what one short-lived command did or changed, the next one sees', async () => {
  const skill = skillCommand({
    files: { 'skills/probe/read@1.1.0/skill.yaml': probe('Reads a gauge.', { version: '1.1.0' }) },
  });
  expect(await skill('promote probe.read@1.1.0')).toMatchObject({ status: 0, stdout: expect.stringMatching(/stable/) });
  expect((await skill('run probe.read')).status).toBe(0);
  expect((await skill('stats')).stdout).toMatch(/SKILL +CALLS +SUCCESS_PCT.*\nprobe.read@1.1.0 +1 +100/);
  expect((await skill('disable probe.read --json')).json()).toMatchObject({ code: 200, message: 'probe.read is off.' });
  expect(await skill('run probe.read')).toMatchObject({ status: 1, stderr: expect.stringMatching(/turned off/) });
  expect(await skill('rollback probe.ping')).toMatchObject({ status: 1, stderr: expect.stringMatching(/no canary/) });
  expect(await skill('canary probe.read@1.0.0 500')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/share/),
  });
}, 180_000);

test("check warns of what the router would confuse, and fails on a skill that wants the bot's secret", async () => {
  const twin = probe('Converts an invoice between currencies.');
  const skill = skillCommand({
    files: {
      'skills/demo/vague/skill.yaml': probe('Handles things.'),
      'skills/demo/one/skill.yaml': twin,
      'skills/demo/other/skill.yaml': twin,
      'skills/demo/greedy/skill.yaml': probe('Posts.', { uses: { secrets: ['SLACK_BOT_TOKEN'], network: 'internet' } }),
    },
  });
  const { status, stdout } = await skill('check');
  expect(status).toBe(1);
  expect(stdout).toMatch(/error .*greedy.*SLACK_BOT_TOKEN belongs to the bot/);
  expect(stdout).toMatch(/warning .*vague: description: is too vague/);
  expect(stdout).toMatch(/warning .*cannot tell this skill from demo.o/);
});
