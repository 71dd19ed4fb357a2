import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { Finding } from '../../../bot/cli/doctor/examination.ts';
import { startFakeSlack } from '../../../bot/workbench/fake-slack/index.ts';
import { startScriptedModel } from '../../../bot/workbench/testing/scripted-model.ts';
import { cli } from '../../support/cli.ts';
import { skillSource, userFolder } from '../../support/skill-folder.ts';

function machine(files: Record<string, string>, env = {}) {
  const { dir, cacheDir } = userFolder({ 'skillhand.yaml': 'skills: []', ...files });
  const run = (...args: string[]) => cli(args, { SKILLHAND_DIR: dir, SKILLHAND_CACHE_DIR: cacheDir, ...env });
  async function doctor() {
    const { status, json } = await run('doctor', '--json');
    const findings: Finding[] = json().findings;
    const having = (wanted: string) => findings.filter(({ status }) => status === wanted);
    return { status, findings, having };
  }
  return { dir, run, doctor };
}
const about = (check: string, text: string) => ({ check, message: expect.stringContaining(text) });

test('with nothing set up, no check fails, and health is an audited run', async () => {
  const { run } = machine({
    'skills/team/hello/skill.ts': skillSource(),
    'skills/team/pager/skill.ts': skillSource("uses: { secrets: ['PAGER_KEY'], network: 'internet' },"),
  });
  const { status, stdout } = await run('doctor');
  expect(stdout).toMatch(/^note +Skills +team\.pager is off: it lacks the secret PAGER_KEY/m);
  expect(stdout).toMatch(/^note +Slack .*\nnote +Model .*\nnote +Embeddings +Routing is lexical/m);
  expect(stdout).toMatch(/^ok +Health +Skills that answered as healthy: 1\./m);
  expect(status).toBe(0);
  expect((await run('project', 'list', '--json')).stdout).toContain('admin.health');
});

test('each broken link fails by itself, and the others are still checked', async () => {
  const slack = await startFakeSlack();
  const model = await startScriptedModel([
    { calls: [{ skill: 'find_ticket', input: { number: 4172 } }] },
    { text: 'It is open.' },
  ]);
  onTestFinished(async () => void (await Promise.all([slack.close(), model.close()])));
  const { status, having, findings } = await machine(
    {
      'skills/team/broken/skill.ts': skillSource("version: 'one',"),
      'skills/team/sick/skill.ts': skillSource("health() { throw new Error('The pager refused the key.'); },"),
    },
    {
      SLACK_BOT_TOKEN: slack.botToken,
      SLACK_API_URL: slack.apiUrl,
      SKILLHAND_MODEL: 'small',
      OPENAI_BASE_URL: model.url,
    },
  ).doctor();
  expect(having('failed')).toMatchObject([
    about('Skills', join('broken', 'skill.ts')),
    about('Slack', 'Set SLACK_SIGNING_SECRET'),
    about('Health', 'team.sick@1.0.0 is unhealthy: The pager refused the key.'),
  ]);
  expect(having('ok').map(({ check }) => check)).toEqual(['Node', 'Skills', 'Data folder', 'Slack', 'Model']);
  expect(JSON.stringify(findings)).not.toContain(slack.botToken);
  expect(status).toBe(1);
});

test('a bad configuration or data folder fails, and what stands on it is said to be unchecked', async () => {
  const { status, having } = await machine({
    'skillhand.yaml': 'admin: me',
    '.skillhand/format-version': '9',
  }).doctor();
  expect(having('failed')).toMatchObject([about('Configuration', 'skillhand.yaml'), about('Data folder', 'Upgrade')]);
  expect(having('note').at(-1)).toMatchObject(about('Health', 'Not checked'));
  expect(status).toBe(1);
});
