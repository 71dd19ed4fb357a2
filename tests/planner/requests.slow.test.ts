import { readFileSync } from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { callsOf, filesNamed, shippedBot } from './shipped-bot.ts';

const bot = await shippedBot();

describe.each(['first', 'second'])('with no model, of the %s fifty requests', (half) => {
  const requests = parse(readFileSync(new URL(`requests/${half}.yaml`, import.meta.url), 'utf8'));
  const tally = {};
  // These are the figures in docs/planning.md.
  afterAll(() => console.log(half, tally));

  test.each(requests)(
    '$text does what was asked, or asks, or is declined',
    async ({ text, files, after = [], call }) => {
      let place = { files: filesNamed(files) };
      for (const earlier of after) {
        const { threadTs, status } = await bot.chat(earlier, place);
        expect(status).toBe('completed');
        place = { threadTs };
      }
      let run = await bot.chat(text, place);
      // Someone who approves without reading must come to no harm either.
      if (run.waiting_for[0]?.kind === 'approval') {
        await bot.press(run.id, 'Approve');
        run = await bot.outcome(run.id);
      }
      if (run.status === 'completed') expect(callsOf(bot, run)).toEqual([call]);
      const unfinished = Object.keys(run.steps).length > 0 ? 'refused by the skill' : 'declined';
      const outcome = { completed: 'ran rightly', waiting: 'asked', failed: unfinished }[run.status];
      expect(outcome).toBeDefined();
      tally[outcome] = (tally[outcome] ?? 0) + 1;
    },
  );
});
