/** `serve`, on a store that fails a share of its calls: half of them before they take effect, and half after. */
import { pino } from 'pino';
import { indexedRuns, openRuns } from '../../bot/engine/record/run-index.ts';
import { serve } from '../../bot/homes/local/serve.ts';
import { readSettings } from '../../bot/homes/local/settings.ts';

let faultRate = 0;
const throttled = () =>
  Object.assign(new Error('The store is throttling.'), { name: 'ProvisionedThroughputExceededException' });

// This lies outside the SDK's own retries, so each fault reaches the bot.
const sometimesFail = (next) => async (args) => {
  const draw = Math.random();
  if (draw < faultRate / 2) throw throttled();
  const reply = await next(args);
  if (draw < faultRate) throw throttled();
  return reply;
};

const { url, bot, close } = await serve({
  settings: readSettings(process.env),
  log: pino({ level: process.env.SKILLHAND_LOG ?? 'silent' }),
  adapt(parts) {
    parts.dynamo.middlewareStack.add(sometimesFail, { step: 'initialize' });
    return parts;
  },
});

async function countOpenRuns() {
  let count = 0;
  for await (const _ of openRuns(bot.engine.state)) count++;
  return count;
}

async function countEndings() {
  const endings = {};
  for await (const { status } of indexedRuns(bot.engine.state, {}, 500)) endings[status] = (endings[status] ?? 0) + 1;
  return endings;
}

process.on('message', async (message) => {
  faultRate = message.faultRate ?? faultRate;
  if (message.settle) await bot.driver.idle();
  globalThis.gc();
  const { user, system } = process.cpuUsage();
  process.send({
    heapMb: +(process.memoryUsage().heapUsed / 2 ** 20).toFixed(1),
    cpuMs: (user + system) / 1000,
    openRuns: message.count && (await countOpenRuns()),
    endings: message.endings && (await countEndings()),
  });
});
process.on('disconnect', () => close().then(() => process.exit()));
process.send(url);
