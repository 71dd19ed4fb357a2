import { afterAll, expect, test } from 'vitest';
import { weighedBot } from '../support/memory.ts';

const bot = process.platform === 'linux' ? await weighedBot() : undefined;
afterAll(() => bot?.close());

// A bot that held these files even once would pass the limit. tests/bench/memory.bench.ts has the full sizes.
test.skipIf(!bot).each([
  ['three uploads of 60 MB at once', (work) => work.uploads(3, 60)],
  ['a result of 160 MB', (work) => work.result(160)],
  ['a command with 160 MB in and out', (work) => work.commands(1, 160)],
])('%s: memory rises by less than 150 MB', async (_name, during) => {
  expect((await bot?.riseMb(() => during(bot.work)))?.riseMb).toBeLessThan(150);
});
