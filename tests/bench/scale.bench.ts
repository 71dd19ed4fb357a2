/**
 * Whether start-up, `project list` and audit search slow down as runs pile up, on one machine (dynalite).
 * `npm run bench -- scale [SMALL LARGE]`, from 400 up.
 */
import { parseSearch } from '../../bot/operations/audit/search-filter.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { startTestBot, type TestBot } from '../../bot/workbench/testing/index.ts';
import { probeFolder } from '../support/probes.ts';
import { storeRuns } from './stored-runs.ts';

const [SMALL = 10_000, LARGE = 100_000] = process.argv.slice(2).map(Number);
const ROUNDS = 15;
const now = Date.now();

const search = (typed: object) => async (bot: TestBot) => {
  const { items } = await operatorOf(bot.local.engine).search(parseSearch(typed, now), 20);
  if (items.length !== 20) throw new Error(`${JSON.stringify(typed)} found ${items.length} runs, not a full page.`);
};
const TASKS: Record<string, (bot: TestBot) => Promise<unknown>> = {
  'stop and start': (bot) => bot.restart(),
  'project list': (bot) => operatorOf(bot.local.engine).list(50),
  'search by person': search({ user: 'U7' }),
  'search by skill': search({ skill: 'probe.read' }),
  'search by channel': search({ channel: 'C3' }),
  'search by a rare outcome': search({ outcome: 'failed' }),
  'search by time': search({ until: `${Math.min(9_999, Math.floor(SMALL / 2))}m` }),
};

const folder = probeFolder();
const bots: TestBot[] = [];
for (const size of [SMALL, LARGE]) {
  const bot = await startTestBot({ dir: folder.dir, env: folder.env });
  const startedAtMs = performance.now();
  await storeRuns(bot, size);
  console.log(`Seeded ${size} runs in ${Math.round((performance.now() - startedAtMs) / 1000)} s`);
  bots.push(bot);
}

const median = (times: number[]) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];
const table = {};
for (const [name, task] of Object.entries(TASKS)) {
  const times: number[][] = [[], []];
  // The two stores take turns, so that whatever else the machine is doing falls on both.
  for (let round = 0; round < ROUNDS * 2; round++) {
    const startedAtMs = performance.now();
    await task(bots[round % 2]);
    times[round % 2].push(performance.now() - startedAtMs);
  }
  const [small, large] = times.map(median);
  table[name] = {
    [`ms at ${SMALL}`]: +small.toFixed(1),
    [`ms at ${LARGE}`]: +large.toFixed(1),
    ratio: +(large / small).toFixed(2),
  };
}
console.table(table);
await Promise.all(bots.map((bot) => bot.close()));
folder.remove();
