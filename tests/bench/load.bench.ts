/**
 * Requests from 200 people, under Slack's rate limits, with faults in Slack, the model, the store and the skills.
 * `npm run bench -- load [REQUESTS [SPEED]]`, where a SPEED of 1 is Slack's own rates, and 20 gives a minute's every 3 s.
 */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { cli } from '../support/cli.ts';
import { against, median, percentile } from './figures.ts';
import { startLoadWorld, WRITE_LIMIT } from './load-world.ts';

const [REQUESTS = 2_000, SPEED = 20] = process.argv.slice(2).map(Number);
const AT_ONCE = 40;
const FAULT_RATE = 0.1;
const SAMPLES = 20;
/** The last edit of a receipt may give way to other edits for six minutes at a time. */
const STALLED_MS = 420_000;

const world = await startLoadWorld(SPEED);
const seconds = (ms: number) => +(ms / 1000).toFixed(1);

const heapsMb: number[] = [];
async function send(index: number) {
  const sent = await world.request(index % 4 === 0 ? 'write an entry' : 'read the gauge', index);
  if ((index + 1) % Math.ceil(REQUESTS / SAMPLES) === 0) {
    const { heapMb, cpuMs } = await world.tellBot({});
    heapsMb.push(heapMb);
    const progress = `${index + 1} of ${REQUESTS} at ${process.uptime().toFixed(0)} s`;
    console.error(`${progress}: the bot has used ${seconds(cpuMs)} s of CPU, and has a heap of ${heapMb} MB`);
  }
  return sent;
}

/** How many runs are open once their number has stopped falling. */
async function drain() {
  let [least, fellAt] = [Infinity, 0];
  for (;;) {
    const { openRuns } = await world.tellBot({ count: true });
    if (openRuns < least) [least, fellAt] = [openRuns, performance.now()];
    if (openRuns === 0 || performance.now() - fellAt > STALLED_MS) return openRuns;
    await sleep(1_000);
  }
}

/** A call that was planned by keywords, when the model had failed, has no `ms` and ends at once. */
function mostAtOnce(calls) {
  let running = [];
  const counts = calls.map((call) => {
    running = [...running.filter(({ at, input }) => call.at < at + (input.ms ?? 0) - 1), call];
    return running.length;
  });
  return percentile(counts, 1);
}

await world.setFaults(FAULT_RATE);
const startedAt = performance.now();
const requests = await pLimit(AT_ONCE).map(Array(REQUESTS).keys(), send);
const answeredMs = performance.now() - startedAt;
await world.setFaults(0);
const leftOpen = await drain();
const settledMs = performance.now() - startedAt;

const { endings } = await world.tellBot({ endings: true });
const writes = world.folder.ledger().filter(({ op, context }) => op === 'run' && context.step.startsWith('write'));
const amiss = requests.filter(({ run, isAcknowledged }) => !isAcknowledged || world.answers.get(run) !== 1);
const failures = {
  unacknowledged: requests.filter(({ isAcknowledged }) => !isAcknowledged).length,
  unanswered: requests.filter(({ run }) => !world.answers.has(run)).length,
  answeredTwice: [...world.answers.values()].filter((count) => count > 1).length,
  runsTooMany: Object.values<number>(endings).reduce((sum, count) => sum + count, 0) - REQUESTS,
  leftOpen,
  doubledEffects: writes.length - new Set(writes.map(({ context }) => context.run_id)).size,
  overTheLimit: Math.max(mostAtOnce(writes) - WRITE_LIMIT, 0),
  verifyExit: (await cli(['audit', 'verify'], world.env)).status,
};

const slowestFirst = requests.toSorted((a, b) => b.ms - a.ms);
const times = requests.map(({ ms }) => ms);
const quarter = (index: number) => median(heapsMb.slice((index * SAMPLES) / 4, ((index + 1) * SAMPLES) / 4));
console.log(`${REQUESTS} requests at ${SPEED}× Slack's rates`, {
  answeredInS: seconds(answeredMs),
  settledInS: seconds(settledMs),
  endings,
  effects: writes.length,
  mostAtOnce: mostAtOnce(writes),
  redelivered: requests.filter(({ wasRedelivered }) => wasRedelivered).length,
  toAnswerS: { p50: seconds(median(times)), p99: seconds(percentile(times, 0.99)), most: seconds(slowestFirst[0].ms) },
  slowest: slowestFirst.slice(0, 3).map(({ run }) => run),
  heapByQuarterMb: [0, 1, 2, 3].map(quarter),
  failures,
});
console.log(`Heap in the last quarter, against the third: ${against(quarter(3) / quarter(2), 1.03)}`);
console.table(world.slack.tally());

await world.close();
assert(
  Object.values(failures).every((count) => count === 0),
  `The load run failed. Its data is in ${world.folder.dir}. Runs: ${amiss.slice(0, 20).map(({ run }) => run)}`,
);
// A bot that refused everything would give each request one outcome too.
assert(endings.completed > REQUESTS / 2 && writes.length > REQUESTS / 8, 'Most requests were not carried out.');
world.folder.remove();
