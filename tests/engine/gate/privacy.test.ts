import { expect, test } from 'vitest';
import { emptyHead } from '../../../bot/store/journal/chain.ts';
import { sharedProbeBot } from '../../support/bot.ts';
import { call, command } from '../../support/governed.ts';
import { probe } from '../../support/probes.ts';

const bot = await sharedProbeBot({
  files: { 'skills/hr/salary/skill.yaml': probe('Looks up a salary.', { private_output: true }) },
  model: [{ calls: [{ skill: 'salary', input: {} }] }, { text: 'Here it is.' }],
});

test('a sensitive value reaches its skill, and is neither stored nor shown when the skill echoes it', async () => {
  const unlocked = await command(bot, '/skill run probe.unlock password=hunter2222');
  expect(bot.ledger(unlocked.id)[0].input.password).toBe('hunter2222');
  const stored = await bot.local.engine.journal.read(emptyHead(unlocked.id));
  expect(JSON.stringify([stored, bot.slack.workspace.messages])).not.toContain('hunter2222');
});

test("a declared secret is hidden in the skill's reply", async () => {
  const echoed = await call(bot, 'probe.payroll', { say: `Used ${bot.env.PAYROLL_TOKEN}.` });
  expect(echoed).toMatchObject({ message: 'Used ••••••.', output: { say: 'Used ••••••.' } });
});

test('a private reply is on the run, and is kept from the model', async () => {
  const { steps } = await bot.finished((await bot.ask('look up a salary')).run);
  expect(steps.salary?.message).toBe('It worked.');
  expect(bot.model?.requests[1]?.results).toEqual([expect.not.stringContaining('It worked')]);
});
