/**
 * Whether start-up, `project list` and audit search slow down as runs pile up, on one machine (dynalite).
 * `npx tsx tests/bench/scale.bench.ts [SMALL LARGE]`, from 400 up. Each stored run is a copy of a real one, sealed under its own id,
 * in one journal item, with its index rows. No anchors are written, since none of these commands reads them.
 */
import { BatchWriteItemCommand } from '@aws-sdk/client-dynamodb';
import type { Engine } from '../../bot/engine/engine.ts';
import { listRuns } from '../../bot/engine/record/list-runs.ts';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { indexRows, type RunSummary } from '../../bot/engine/record/run-index.ts';
import { parseSearch } from '../../bot/operations/audit/search-filter.ts';
import { operatorOf } from '../../bot/operations/operator.ts';
import { type Entry, emptyHead, headAfter, seal } from '../../bot/store/journal/chain.ts';
import { startTestBot, type TestBot } from '../../bot/workbench/testing/index.ts';
import { probeFolder } from '../support/probes.ts';

const [SMALL = 10_000, LARGE = 100_000] = process.argv.slice(2).map(Number);
const ROUNDS = 15;
const BATCH = 25;
const BATCHES_AT_ONCE = 8;
const MINUTE_MS = 60_000;
/** Both stores hold as many failed runs, spread over their whole history, which a search must not walk. */
const FAILED_RUNS = 20;
const now = Date.now();

async function copyOf({ journal, key }: Engine, model: Entry[], summary: RunSummary, number: number, size: number) {
  const id = runIdOf('seeded', String(number));
  const at = now - (number + 1) * MINUTE_MS;
  const place = { user: `U${number % 20}`, channel: `C${number % 10}` };
  const status = number % Math.floor(size / FAILED_RUNS) === 0 ? 'failed' : 'completed';
  const changes = { requested: place, ended: { status } };
  let head = emptyHead(id);
  const entries = model.map(({ type, body }) => {
    const entry = seal(key, head, { type, at, body: { ...body, ...changes[type] } });
    head = headAfter(entry);
    return entry;
  });
  const rows = indexRows({ ...summary, ...place, id, status, requested_at: new Date(at).toISOString() });
  return { item: await journal.pack(id, 0, entries), rows };
}

async function seed(bot: TestBot, size: number): Promise<void> {
  const { engine, driver } = bot.local;
  const { client, table } = engine.journal.options;
  const { run } = await bot.ask('read the gauge');
  await driver.idle();
  const [model, [summary]] = await Promise.all([engine.journal.read(emptyHead(run)), listRuns(engine, {}, 1)]);

  let next = 0;
  const writer = async () => {
    while (next < size) {
      const numbers = Array.from({ length: Math.min(BATCH, size - next) }, () => next++);
      const copies = await Promise.all(numbers.map((number) => copyOf(engine, model, summary, number, size)));
      const puts = copies.map(({ item }) => ({ PutRequest: { Item: item } }));
      await client.send(new BatchWriteItemCommand({ RequestItems: { [table]: puts } }));
      await engine.state.putAll(copies.flatMap(({ rows }) => rows));
    }
  };
  await Promise.all(Array.from({ length: BATCHES_AT_ONCE }, writer));
}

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
  await seed(bot, size);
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
