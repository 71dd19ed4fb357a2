import { expect, test } from 'vitest';
import { operatorOf } from '../../bot/operations/operator.ts';
import { probeBot } from '../support/bot.ts';

test('the record of a new token verifies', async () => {
  const bot = await probeBot();
  await bot.command('/skill token');
  expect(await operatorOf(bot.local.engine).verifyPage({})).toMatchObject({ runs: 1, breaks: [] });
});
