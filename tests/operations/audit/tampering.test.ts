import { DeleteItemCommand } from '@aws-sdk/client-dynamodb';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { newRunId } from '../../../bot/engine/record/request.ts';
import { inspectRun } from '../../../bot/operations/audit/inspect.ts';
import { anchorKey, parseAnchor, writeAnchor } from '../../../bot/store/journal/anchors.ts';
import { type Entry, emptyHead, type Head, headAfter, seal } from '../../../bot/store/journal/chain.ts';
import { putItem, sharedStores } from '../../store/journal/test-journal.ts';
import { checkLines, collect, exportAll } from './audit-tools.ts';

const KEY = 'test-key';
const LENGTH = 6;
const noted = (note: string) => ({ type: 'noted', at: 0, body: { note } });

async function storeRun({ journal }, note = 'note') {
  const run = newRunId();
  const events = Array.from({ length: LENGTH }, (_, seq) => noted(`${note} ${seq}`));
  await writeAnchor(journal, await journal.append(emptyHead(run), events));
  return run;
}

/** Each changes the list at `at`, which is never the last place. */
const TAMPERINGS: Record<string, (list: Entry[], at: number) => Entry[]> = {
  body: (list, at) => list.with(at, { ...list[at], body: { note: 'other' } }),
  nulled: (list, at) => list.with(at, { ...list[at], body: null }),
  type: (list, at) => list.with(at, { ...list[at], type: 'approved' }),
  time: (list, at) => list.with(at, { ...list[at], at: '2020-01-01T00:00:00.000Z' }),
  field: (list, at) => list.with(at, { ...list[at], approved: true } as Entry),
  removed: (list, at) => list.toSpliced(at, 1),
  swapped: (list, at) => list.with(at, list[at + 1]).with(at + 1, list[at]),
  repeated: (list, at) => list.toSpliced(at, 0, list[at]),
  forged: (list, at) =>
    list.toSpliced(at, 0, seal('guess', { ...emptyHead(list[at].run), length: list[at].seq }, noted('x'))),
  cut: (list, at) => list.slice(0, at),
};
const tampering = fc.constantFrom(...Object.keys(TAMPERINGS));

describe('in the store', async () => {
  const stores = await sharedStores();
  const { journal, files } = stores;
  const breaksOf = async (run: string) => (await inspectRun(stores, run)).breaks;
  const overwrite = async (run: string, entries: Entry[]) => putItem(journal, await journal.pack(run, 0, entries));

  test('any tampering is a break that names its run and event', async () => {
    const run = await storeRun(stores);
    const entries = await journal.read(emptyHead(run));
    const property = fc.asyncProperty(tampering, fc.nat(LENGTH - 2), async (kind, at) => {
      await overwrite(run, TAMPERINGS[kind](entries, at));
      expect(await breaksOf(run)).toContainEqual(expect.objectContaining({ run, seq: at }));
    });
    await fc.assert(property, { seed: 7, numRuns: 50 });
    await overwrite(run, entries);
    expect(await breaksOf(run)).toEqual([]);
  });

  test('a spilled body that is edited, garbled or gone is a break', async () => {
    const run = await storeRun(stores, 'x'.repeat(20_000));
    const [key] = await collect(files.list(`runs/${run}/`));
    await files.put(key, Buffer.from(`${await files.get(key)}`.replace('x 3', 'y 3')));
    expect(await breaksOf(run)).toEqual([{ run, seq: 3, problem: 'Its body was edited.' }]);
    await files.put(key, Buffer.from('[{'));
    expect((await breaksOf(run))[0].problem).toMatch('not a list of events');
    await files.delete(key);
    expect((await breaksOf(run))[0].problem).toMatch('missing from the file store');
  });

  test('an erasure without the key does not excuse a nulled body', async () => {
    const run = await storeRun(stores);
    const entries = await journal.read(emptyHead(run));
    const forged = seal('guess', headAfter(entries[LENGTH - 1]), { type: 'erased', at: 0, body: { by: run } });
    await overwrite(run, [...TAMPERINGS.nulled(entries, 2), forged]);
    expect(await breaksOf(run)).toMatchObject([{ run, seq: LENGTH }]);
  });

  test('a tail that is rewritten with the key no longer meets its anchor', async () => {
    const run = await storeRun(stores);
    const kept = (await journal.read(emptyHead(run))).slice(0, -1);
    await overwrite(run, [...kept, seal(KEY, headAfter(kept[LENGTH - 2]), noted('other'))]);
    expect(await breaksOf(run)).toEqual([{ run, seq: LENGTH - 1, problem: 'It is not what was anchored.' }]);
  });

  test('no byte of an anchor can change unseen', async () => {
    const { key } = journal.options;
    const run = await storeRun(stores);
    const anchor = await files.get(anchorKey(run));
    const changed = [...anchor].map((byte, at) => Buffer.from(anchor).fill(byte ^ 0x11, at, at + 1));
    expect(parseAnchor(key, run, anchor)).toMatchObject({ run, length: LENGTH });
    expect(changed.filter((bytes) => parseAnchor(key, run, bytes) !== 'invalid')).toEqual([]);
  });

  test('an anchor that is edited or deleted is a break', async () => {
    const run = await storeRun(stores);
    const key = anchorKey(run);
    await files.put(key, Buffer.from(`${await files.get(key)}`.replace(`"length":${LENGTH}`, '"length":2')));
    expect((await breaksOf(run))[0].problem).toMatch('anchor was edited');
    await files.delete(key);
    expect((await breaksOf(run))[0].problem).toMatch('anchor is gone');
  });

  test('a missing run is named, and an export made afterwards does not verify either', async () => {
    const run = await storeRun(stores);
    const Key = { run: { S: run }, seq: { N: '0' } };
    await journal.options.client.send(new DeleteItemCommand({ TableName: journal.options.table, Key }));
    const { lines, breaks } = await exportAll(stores);
    const named = expect.objectContaining({ run, problem: expect.stringContaining('whole run is missing') });
    expect(breaks).toContainEqual(named);
    expect(checkLines(KEY, lines)).toContainEqual(named);
  });
});

describe('in an export', async () => {
  const stores = await sharedStores();
  const runs = await Promise.all([storeRun(stores), storeRun(stores, 'a\u2028b'), storeRun(stores)]);
  const { lines } = await exportAll(stores);
  const events = lines.map((line) => JSON.parse(line));

  test('each event is one line, and it verifies after being reformatted and after later events', async () => {
    expect(lines.join('\n').split(/[\n\u2028]/)).toHaveLength(runs.length * LENGTH);
    const last = (await stores.journal.read(emptyHead(runs[0]))).at(-1) as Entry;
    await stores.journal.append(headAfter(last) as Head, [noted('later')]);
    const reformatted = events.map((event) => JSON.stringify(Object.fromEntries(Object.entries(event).reverse())));
    expect(checkLines(KEY, reformatted)).toEqual([]);
    expect(checkLines('another key', lines)).toHaveLength(lines.length);
  });

  test('any tampering is a break that names its run and event', () => {
    const property = fc.property(tampering, fc.integer({ min: 1, max: lines.length - 2 }), (kind, at) => {
      const changed = TAMPERINGS[kind](events, at).map((event) => JSON.stringify(event));
      expect(checkLines(KEY, changed)).toContainEqual(
        expect.objectContaining({ run: events[at].run, seq: events[at].seq }),
      );
    });
    fc.assert(property, { seed: 7, numRuns: 400 });
  });

  test.each([0, 1, 2])('the removal of the whole of run %i names it', (index) => {
    const { run } = events[index * LENGTH];
    const rest = lines.filter((line) => !line.includes(run));
    expect(checkLines(KEY, rest)).toMatchObject([{ run, seq: 0 }]);
  });

  test('a malformed line is one break, which names the line and the event that belongs there', () => {
    const garbage = fc.oneof(
      fc.json(),
      fc.string(),
      fc.nat(200).map((length) => lines[4].slice(0, length)),
    );
    const property = fc.property(garbage, (text) => {
      expect(checkLines(KEY, lines.with(4, text))).toMatchObject([{ line: 5, run: events[4].run, seq: 4 }]);
    });
    fc.assert(property, { seed: 7 });
  });

  test('a line from another export does not pass', async () => {
    const other = (await exportAll(stores)).lines;
    expect(checkLines(KEY, lines.with(1, other[1]))[0].problem).toMatch('another export');
  });
});
