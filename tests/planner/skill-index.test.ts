import { expect, test } from 'vitest';
import { generatedTools, largeBot } from './large-bot.ts';

test.each([1, 40, 1_000])(
  'with 1,000 skills in %i domains, the first prompt is under 8,000 tokens and any skill is two calls away',
  async (domains) => {
    const tools = generatedTools(1_000, domains);
    const bot = largeBot(tools);
    expect(await bot.firstPromptTokens('look up a record and return its fields')).toBeLessThan(8_000);
    for (const index of [0, 501, 999]) expect(await bot.callsToReach(tools[index])).toBeLessThanOrEqual(2);
  },
);
