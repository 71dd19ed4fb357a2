import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { expect, test } from 'vitest';
import { newRunId } from '../../../bot/engine/record/request.ts';
import { emptyHead, type Head, seal } from '../../../bot/store/journal/chain.ts';
import { Journal } from '../../../bot/store/journal/journal.ts';
import { storedRuns } from '../../../bot/store/journal/scan.ts';
import { putItem, sharedStores } from './test-journal.ts';

const { journal, files } = await sharedStores();
const noted = (note: string) => ({ type: 'noted', at: 0, body: { note } });
const notes = async (head: Head) => (await journal.read(head)).map(({ body }) => body?.note);

/** The same journal, over a connection on which every put ends in an error. */
function withFailingPuts({ landing }: { landing: boolean }) {
  const { client } = journal.options;
  const send = async (command) => {
    if (!(command instanceof PutItemCommand)) return client.send(command);
    if (landing) await client.send(command);
    throw new Error('socket hang up');
  };
  return new Journal({ ...journal.options, client: Object.assign(Object.create(client), { send }) });
}

test('of writers that follow the same head, exactly one is stored', async () => {
  const start = emptyHead(newRunId());
  const heads = await Promise.all(
    ['a', 'b', 'c', 'd'].map((note) => journal.append(start, [noted(note), noted(note)])),
  );

  expect(heads.filter(Boolean)).toHaveLength(1);
  const winner = 'abcd'[heads.findIndex(Boolean)];
  expect(await notes(start)).toEqual([winner, winner]);
});

test('reading from a head gives only what follows it', async () => {
  const head = (await journal.append(emptyHead(newRunId()), [noted('a'), noted('b')])) as Head;
  await journal.append(head, [noted('c')]);
  expect(await notes(head)).toEqual(['c']);
});

test('a put whose reply is lost counts for its writer, and for no other', async () => {
  const start = emptyHead(newRunId());
  const lossy = withFailingPuts({ landing: true });
  expect(await lossy.append(start, [noted('same')])).toMatchObject({ length: 1 });
  expect(await lossy.append(start, [noted('same')])).toBeUndefined();
});

test('a put that never lands is an error, not a lost race', async () => {
  const append = withFailingPuts({ landing: false }).append(emptyHead(newRunId()), [noted('a')]);
  await expect(append).rejects.toThrow('socket hang up');
});

test('an append too large for an item spills into the run’s folder, and its loss is an error', async () => {
  const start = emptyHead(newRunId());
  const large = '数'.repeat(200_000);
  await journal.append(start, [noted(large)]);
  expect(await notes(start)).toEqual([large]);

  for await (const key of files.list(`runs/${start.run}/`)) await files.delete(key);
  await expect(journal.read(start)).rejects.toThrow('missing from the file store');
});

test('an event of a newer version is refused', async () => {
  const start = emptyHead(newRunId());
  await putItem(journal, await journal.pack(start.run, 0, [{ ...seal('test-key', start, noted('a')), v: 2 }]));
  await expect(journal.read(start)).rejects.toThrow('newer Skillhand');
});

test('nothing can follow an erasure', async () => {
  const head = (await journal.append(emptyHead(newRunId()), [{ type: 'erased', at: 0, body: { by: 'r1' } }])) as Head;
  await expect(journal.append(head, [noted('a')])).rejects.toThrow('has been erased');
});

test('paging through the table names each run once, though a run spans pages', async () => {
  const runs = [newRunId(), newRunId(), newRunId()];
  const items = runs.flatMap((run) => Array.from({ length: 110 }, (_, seq) => journal.pack(run, seq, [])));
  await Promise.all(items.map(async (item) => putItem(journal, await item)));

  const found: string[] = [];
  for (let page = await storedRuns(journal); page.size > 0; page = await storedRuns(journal, found.at(-1))) {
    found.push(...page.keys());
    for (const run of runs) expect([undefined, 110], 'whole or not at all').toContain(page.get(run)?.length);
  }
  expect(found.filter((run) => runs.includes(run)).sort()).toEqual(runs.sort());
});
