import { expect, test } from 'vitest';
import { emptyHead } from '../../bot/store/journal/chain.ts';
import { sharedProbeBot } from '../support/bot.ts';

/** The next append with an event of this type lands, but neither its reply nor the look at its item comes back. */
let doomed: string | undefined;
const bot = await sharedProbeBot({
  model: ({ results }) => (results.length > 0 ? { text: 'Done.' } : { calls: [{ skill: 'probe_write' }] }),
  adapt(parts) {
    let hasLanded = false;
    const loseReplies = (next) => async (args) => {
      const reply = await next(args);
      const { TableName, Item, Key } = args.input;
      if (TableName !== 'journal') return reply;
      if (hasLanded && Key) [hasLanded, doomed] = [false, undefined];
      else if (doomed && Item?.entries.S.includes(`"type":"${doomed}"`)) hasLanded = true;
      else return reply;
      throw new Error('The reply was lost.');
    };
    parts.dynamo.middlewareStack.add(loseReplies, { step: 'initialize' });
    return parts;
  },
});

test.each(['planned', 'step_claimed', 'step_returned', 'ended'])(
  "a worker that never hears that '%s' was stored records it once, makes its call, and asks nobody",
  async (type) => {
    doomed = type;
    const { run } = await bot.ask('write an entry');
    await bot.press(run, 'Approve');
    expect((await bot.finished(run)).status).toBe('completed');
    expect(doomed).toBeUndefined();
    expect(bot.calls(run)).toEqual(['run write']);
    const entries = await bot.local.engine.journal.read(emptyHead(run));
    const counts = ['planned', 'step_claimed', 'step_returned', 'prompted', 'ended'].map(
      (counted) => entries.filter((it) => it.type === counted).length,
    );
    expect(counts).toEqual([2, 1, 1, 1, 1]);
  },
);
