/** Whether other requests slow down while one skill hangs with a queue behind it. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { against, percentile } from './figures.ts';
import { startLoadWorld } from './load-world.ts';

const { slack, folder, users, answers, request, tellBot, close } = await startLoadWorld(Infinity);

async function p95Ms() {
  const times = await pLimit(4).map(Array(400).keys(), async (index) => (await request('read the gauge', index)).ms);
  return percentile(times, 0.95);
}

await p95Ms();
const before = await p95Ms();
const stuck = await Promise.all(
  users.slice(0, 30).map((user) => slack.say({ user, channel: 'dm', text: 'sink in the tarpit' })),
);
await sleep(2_000);
const during = await p95Ms();
assert(
  stuck.some(({ channel, ts }) => !answers.has(runIdOf(channel, ts))),
  'The skill did not stay hung.',
);

for (const { message, channel, ts } of stuck)
  await slack.say({ user: message.user, channel, threadTs: ts, text: 'cancel' });
for (const { pid } of folder.ledger().filter(({ input }) => input.fault === 'hang')) process.kill(pid, 'SIGKILL');
await tellBot({ settle: true });

// Each person's history grows as the rounds go by, so the yardstick is the mean of a round before and a round after.
const usual = (before + (await p95Ms())) / 2;
const figure = `${usual.toFixed(0)} ms, and ${during.toFixed(0)} ms with one skill hung`;
console.log(`p95 of other requests: ${figure}: ${against(during / usual, 1.2)}`);
await close();
folder.remove();
