import { BatchWriteItemCommand } from '@aws-sdk/client-dynamodb';
import { listRuns } from '../../bot/engine/record/list-runs.ts';
import { runIdOf } from '../../bot/engine/record/request.ts';
import { indexRows } from '../../bot/engine/record/run-index.ts';
import { writeAnchor } from '../../bot/store/journal/anchors.ts';
import { type Entry, emptyHead, headAfter, seal } from '../../bot/store/journal/chain.ts';
import type { TestBot } from '../../bot/workbench/testing/index.ts';

const BATCH = 25;
const BATCHES_AT_ONCE = 8;
const MINUTE_MS = 60_000;
/** A store of any size holds as many failed runs, spread over its whole history, which a search must not walk. */
const FAILED_RUNS = 20;

/**
 * Fills a bot that has the probe skills with copies of one real run, a minute apart, by U0 to U19 in C0 to C9. Each is
 * sealed under its own id and indexed. A `whole` copy also has the original's appends and an anchor; any other is one item.
 */
export async function storeRuns(bot: TestBot, size: number, { whole = false } = {}): Promise<void> {
  const { engine, driver } = bot.local;
  const { journal, key, state } = engine;
  const { run } = await bot.ask('read the gauge');
  await driver.idle();
  const [summary] = await listRuns(engine, {}, 1);
  const appends: Entry[][] = [];
  for await (const item of journal.items(emptyHead(run))) appends.push(await journal.unpack(item));
  const now = Date.now();

  async function copy(number: number) {
    const id = runIdOf('seeded', String(number));
    const at = now - (number + 1) * MINUTE_MS;
    const place = { user: `U${number % 20}`, channel: `C${number % 10}` };
    const status = number % Math.floor(size / FAILED_RUNS) === 0 ? 'failed' : 'completed';
    const changes = { requested: place, ended: { status } };
    let head = emptyHead(id);
    const items = (whole ? appends : [appends.flat()]).map((append) => {
      const entries = append.map(({ type, body }) => {
        const entry = seal(key, head, { type, at, body: { ...body, ...changes[type] } });
        head = headAfter(entry);
        return entry;
      });
      return journal.pack(id, entries[0].seq, entries);
    });
    if (whole) await writeAnchor(journal, head);
    const rows = indexRows({ ...summary, ...place, id, status, requested_at: new Date(at).toISOString() });
    return { items: await Promise.all(items), rows };
  }

  let next = 0;
  async function writer() {
    const { client, table } = journal.options;
    while (next < size) {
      const copies = await Promise.all(Array.from({ length: Math.min(BATCH, size - next) }, () => copy(next++)));
      const puts = copies.flatMap(({ items }) => items.map((Item) => ({ PutRequest: { Item } })));
      while (puts.length > 0)
        await client.send(new BatchWriteItemCommand({ RequestItems: { [table]: puts.splice(0, BATCH) } }));
      await state.putAll(copies.flatMap(({ rows }) => rows));
    }
  }
  await Promise.all(Array.from({ length: BATCHES_AT_ONCE }, writer));
}
