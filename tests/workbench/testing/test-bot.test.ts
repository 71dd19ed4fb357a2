import { attach } from 'skillhand/testing';
import { expect, test } from 'vitest';
import { probeBot } from '../../support/bot.ts';

test('a test can answer an ask step, approve as two people, and post a file', async () => {
  const meeting = `
approval: { by: ["@approvers"] }
steps:
  - { name: size, ask: { question: How many people?, type: integer } }
  - { name: book, skill: probe.write, input: { people: "{{ steps.size.output.value }}" } }`;
  const bot = await probeBot({ templates: { meeting } });
  const run = await bot.command('/project run meeting');
  await bot.reply(run, '4');
  await bot.press(run, 'Approve');
  await bot.press(run, 'Approve', 'approver');
  expect(await bot.outcome(run)).toMatchObject({ status: 'completed', steps: { book: { input: { people: 4 } } } });

  await bot.slack.say({ text: 'The agenda', files: [attach('agenda.txt', 'Lunch')] });
  expect(bot.slack.workspace.messages.at(-1).files).toMatchObject([{ name: 'agenda.txt', size: 5 }]);
});
