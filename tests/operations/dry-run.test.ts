import { expect, test } from 'vitest';
import { configSchema } from '../../bot/catalog/config/config.ts';
import { listRuns } from '../../bot/engine/record/list-runs.ts';
import { loopholesIn } from '../../bot/operations/checks/loopholes.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { textOf } from '../../bot/workbench/fake-slack/index.ts';
import { sharedProbeBot } from '../support/bot.ts';

const bot = await sharedProbeBot({
  config: {
    rules: [
      { skills: ['probe.write'], allow: ['template:ship'] },
      { skills: ['probe.page'], args: { team: ['board'] }, approvers: ['U0ADMIN'] },
    ],
  },
  templates: {
    ship: `
parameters: [{ name: env, required: true }, { name: hosts, type: list, default: [a, b] }, { name: key, sensitive: true }]
lock: "ship-{{ env }}"
steps:
  - { name: look, skill: probe.read, for_each: "{{ hosts }}", input: { host: "{{ item }}" } }
  - { name: push, skill: probe.write, needs: [look], input: { env: "{{ env }}" }, approval: { by: ["@approvers"] } }
  - { name: pay, skill: probe.payroll, if: env == 'prod' }
  - { name: open, skill: probe.unlock, input: { password: "{{ key }}" }, if: env == 'vault' }
  - { name: tell, skill: probe.page, input: { team: "{{ steps.push.output.team }}", note: "To {{ env }}" } }`,
    asks: 'steps: [{ name: q, ask: { question: Yes?, to: "@nosuch" } }]',
    sneak: 'steps: [{ name: push, skill: probe.write }]',
  },
});
const dryRun = async (words: string) =>
  textOf((await bot.slack.command({ command: '/project', text: `dry-run ${words}` })).body);

test('a dry run shows each step with its arguments, rights and approvals, and opens no run and calls nothing', async () => {
  const shown = await dryRun('ship env=prod');
  expect(shown).toContain('It holds the lock ship-prod.');
  expect(shown).toMatch(/look\[1].*changes nothing · allowed\s+```\s+host: "b"/);
  expect(shown).toMatch(
    /push.*after look · can be undone · allowed as a step of this template · the requester confirms · @approvers must approve/,
  );
  expect(shown).toMatch(/pay.*refused: probe.payroll needs a grant/);
  expect(shown).toMatch(
    /tell.*cannot be undone.*U0ADMIN may have to approve · not known yet: team[\s\S]*note: "To prod"/,
  );
  expect(await dryRun('ship env=test')).toMatch(/pay.*left out/);
  expect([bot.calls(), await listRuns(bot.local.engine, {}, 5)]).toEqual([[], []]);
});

test('it says why a run would not start, and shows no sensitive value', async () => {
  expect(await dryRun('sneak')).toContain('It would not start: probe.write runs only as a step of ship');
  expect(await dryRun('ship')).toMatch(/env/);
  expect(await dryRun('asks')).toContain('@nosuch is nobody');
  const dry = await operatorOf(bot.local.engine).dryRun('ship', { values: { env: 'vault', key: 'hunter2' } });
  expect(dry.steps.find(({ name }) => name === 'open')).toMatchObject({ runs: 'yes', refusal: undefined });
  expect(JSON.stringify(dry)).not.toContain('hunter2');
});

test.each([
  [[], 'any member may call it directly'],
  [[{ skills: ['probe.*'], allow: ['template:ship', '@engineering'] }], '@engineering may call it directly'],
  [[{ skills: ['probe.*'], allow: ['template:ship', 'template:sneak'] }], 'sneak calls it without one'],
  [[{ skills: ['probe.write'], args: { env: ['prod'] }, approvers: ['U0ADMIN'] }], 'any member may call it directly'],
  [[{ skills: ['probe.*'], allow: ['template:ship'] }], undefined],
  [[{ skills: ['probe.write'], approvers: ['U0ADMIN'] }], undefined],
])('under the rules %j, the way around a second approval is: %s', (rules, way) => {
  const warnings = loopholesIn(bot.local.engine.catalog(), configSchema.parse({ rules }));
  expect(
    warnings.map(({ message }) => /of probe.write in ship can be avoided: (.*?)\. Allow/.exec(message)?.[1]),
  ).toEqual(way ? [way] : []);
});
