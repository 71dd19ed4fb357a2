import { expect, test, vi } from 'vitest';
import { sharedProbeBot } from '../../support/bot.ts';
import { skillSource } from '../../support/skill-folder.ts';

/** Each notes in the ledger that it was warmed, and tells its caller how often that happened in its process. */
function counting(animal: string, then = '') {
  const fields = `
    description: 'Counts the ${animal}.', keywords: ['${animal}'], uses: { env: ['LEDGER'] },
    output: z.object({ warmed: z.number() }),
    warm() { warmed++; appendFileSync(process.env.LEDGER, '{"op":"warm ${animal}"}\\n'); ${then} },
    run: () => ({ message: 'Counted.', data: { warmed } }),`;
  return [
    `skills/zoo/${animal}/skill.ts`,
    skillSource(fields, "import { appendFileSync } from 'node:fs'; let warmed = 0;"),
  ];
}

const warmed = (animal: string) => vi.waitUntil(() => bot.ledger().some(({ op }) => op === `warm ${animal}`), 20_000);
const bot = await sharedProbeBot({
  files: Object.fromEntries([counting('walruses'), counting('otters'), counting('seals', "throw new Error('No.');")]),
  templates: {
    census: 'steps:\n  - { name: ready, ask: { question: Ready? } }\n  - { name: count, skill: zoo.otters }',
  },
  async model({ messages, results }) {
    const animal = /walruses|seals/.exec(String(messages.findLast(({ role }) => role === 'user')?.text))?.[0] ?? '';
    await warmed(animal);
    return results.length > 0 ? { text: 'Counted.' } : { calls: [{ skill: `zoo.${animal}` }] };
  },
});

test('the likely skill is warmed once while the model thinks, in the process that then takes its calls', async () => {
  expect((await bot.chat('count the walruses')).output).toEqual({ warmed: 1 });
  expect((await bot.chat('count the walruses')).output).toEqual({ warmed: 1 });
});

test('a skill whose warming fails is called all the same', async () => {
  expect(await bot.chat('count the seals')).toMatchObject({ status: 'completed' });
});

test("a project's skill is warmed before its step is reached", async () => {
  const run = await bot.command('/project run census');
  await warmed('otters');
  await bot.reply(run, 'yes');
  expect((await bot.outcome(run)).steps.count.output).toEqual({ warmed: 1 });
});
