import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../../../bot/workbench/fake-slack/index.ts';
import { probeBot } from '../../support/bot.ts';
import { probe } from '../../support/probes.ts';

test('an approval that is pressed while an edit compiles meets the edited skill', async () => {
  const bot = await probeBot();
  const run = await bot.command('/skill run probe.write');
  const message = await bot.message(run, 'prompt');
  await bot.outcome(run);
  const [begun, released] = ['begun', 'released'].map((name) => join(bot.folder.dir, name));
  bot.folder.write(
    'skills/probe/slow/skill.ts',
    `import { existsSync, writeFileSync } from 'node:fs';
writeFileSync(${JSON.stringify(begun)}, '');
while (!existsSync(${JSON.stringify(released)})) await new Promise((done) => setTimeout(done, 20));
export default {};`,
  );
  bot.folder.write('skills/probe/write/skill.yaml', probe('Writes an entry.', { effect: 'irreversible' }));
  await expect.poll(() => existsSync(begun), { timeout: 30_000 }).toBe(true);
  await bot.slack.click({ message, label: 'Approve' });
  await bot.local.driver.idle();
  expect(bot.calls(run)).toEqual([]);

  bot.folder.write('released', '');
  const again = await bot.slack.waitFor(() =>
    bot.slack.workspace.messages.find((it) => textOf(it).includes('has changed')),
  );
  expect([textOf(again), bot.calls(run)]).toEqual([expect.stringContaining('cannot be undone'), []]);
});
