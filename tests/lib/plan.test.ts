import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { planStage } from '../../lib/plan.ts';
import { skillYaml, userFolder } from '../support/skill-folder.ts';

const SKILL = 'skills/team/hello/skill.yaml';

function plan({ skill = '', aws = {}, stage = 'prod', ...config }: Record<string, unknown> = {}) {
  const settings = { skills: [], aws: { bot_env: { SKILLHAND_EMBEDDINGS: 'off' }, ...(aws as object) }, ...config };
  const { dir, cacheDir } = userFolder({ [SKILL]: skillYaml(String(skill)), 'skillhand.yaml': stringify(settings) });
  vi.stubEnv('SKILLHAND_CACHE_DIR', cacheDir);
  onTestFinished(() => void vi.unstubAllEnvs());
  return planStage({ dir, stage: String(stage), hasVpc: false });
}

const withSecret = 'uses: { network: internet, secrets: [PAGER_TOKEN], env: [PAGER_URL] }';
const granting = (action: string, resource: string) =>
  `uses: { network: internet, iam: [{ actions: ["${action}"], resources: ["${resource}"] }] }`;

test("a skill is turned on by aws.secrets, and never by the shell's environment, which reaches no bundle", async () => {
  vi.stubEnv('PAGER_TOKEN', 'from-the-shell');
  vi.stubEnv('PAGER_URL', 'from-the-shell');
  vi.stubEnv('OPENAI_API_KEY', 'from-the-shell');
  expect((await plan({ skill: withSecret })).skills).toEqual([]);
  const listed = await plan({ skill: withSecret, aws: { secrets: ['PAGER_TOKEN'] } });
  expect(listed.skills.map(({ manifest }) => manifest.id)).toEqual(['team.hello']);
  expect(JSON.stringify([listed.release, listed.settings])).not.toContain('from-the-shell');
});

test("a stage's settings lie over the common ones, and a release does not depend on where the folder is", async () => {
  const config = {
    env: { A: 'top', B: 'top' },
    aws: { log_days: 30, stages: { qa: { env: { B: 'qa' } } } },
    stage: 'qa',
  };
  const [first, second] = [await plan(config), await plan(config)];
  expect(first.settings).toMatchObject({ env: { A: 'top', B: 'qa' }, log_days: 30 });
  expect(second.release).toEqual(first.release);
});

test('a skill with more memory than a new account allows is pointed out', async () => {
  expect((await plan({ skill: 'memory_mb: 4096' })).notes).toContainEqual(
    expect.stringMatching(/3008 MB.*team\.hello/),
  );
});

test.each([
  [{ stage: 'prd' }, /skillhand\.yaml: aws\.stages: There is no stage "prd"\. Choose one of staging, prod/],
  [{ skill: 'timeout_ms: 900000' }, /skill\.yaml:7: timeout_ms: .*840/],
  [{ skill: 'efect: none' }, /skill\.yaml:7: efect: /],
  [{ skill: 'uses: { network: vpc }' }, /skill\.yaml:7: uses\.network: .*Set aws\.vpc/],
  [{ skill: withSecret, env: { PAGER_TOKEN: 'x' } }, /env\.PAGER_TOKEN: is a secret/],
  [{ aws: { bot_env: { OPENAI_API_KEY: 'x' } } }, /aws\.bot_env\.OPENAI_API_KEY: is a secret/],
  [{ aws: { bot_env: { SKILLHAND_MODEL: 'm' } } }, /aws\.bot_env: .*OPENAI_API_KEY.*aws\.secrets/],
  [{ aws: { secrets: ['PAGER_TOKN'] } }, /aws\.secrets: Nothing uses PAGER_TOKN/],
  [{ skill: 'uses: { env: [_URL] }', env: { _URL: 'x' } }, /uses\.env: _URL: .*start with a letter/],
  [
    { skill: 'uses: { network: internet, secrets: [_KEY] }', aws: { secrets: ['_KEY'] } },
    /uses\.secrets: _KEY: .*start with a letter/,
  ],
  [{ skill: granting('s3:GetObject', 'arn:aws:s3:::reports/{{TEAMS}}/*') }, /uses\.iam\.0: TEAMS has no value/],
  [{ skill: 'uses: { env: [BIG] }', env: { BIG: 'x'.repeat(5000) } }, /uses\.env: .*4 KB/],
  [
    { skill: granting('dynamodb:GetItem', '*') },
    /skill\.yaml:7: uses\.iam\.0: .*table\/skillhand-.*Name the resources/,
  ],
])('bad input %# stops synth with its file, field and fix', async (given, message) => {
  await expect(plan(given)).rejects.toThrow(message);
});
