import { readFileSync } from 'node:fs';
import { PutItemCommand } from '@aws-sdk/client-dynamodb';
import { describe, expect, test } from 'vitest';
import { listRuns } from '../../../bot/engine/record/list-runs.ts';
import type { Run } from '../../../bot/engine/record/run.ts';
import { loadRun } from '../../../bot/engine/record/run-log.ts';
import { sharedStores } from '../../store/journal/test-journal.ts';
import { checkLines, exportAll, outlineOf } from './audit-tools.ts';

const linesOf = (name: string) =>
  readFileSync(new URL(`fixtures/${name}`, import.meta.url), 'utf8')
    .trim()
    .split('\n');

describe.each(['v1'])('data stored in format %s', async (name) => {
  const [{ key }, ...records] = linesOf(`${name}.store.jsonl`).map((line) => JSON.parse(line));
  const outlines = records.flatMap(({ outline }) => outline ?? []);
  const stores = await sharedStores(key);
  const restore = ({ table, item, file, text }) =>
    table
      ? stores.journal.options.client.send(new PutItemCommand({ TableName: table, Item: item }))
      : file && stores.files.put(file, Buffer.from(text));
  await Promise.all(records.map(restore));

  test('opens, and folds to what it did when it was written', async () => {
    expect(outlines.length).toBeGreaterThan(5);
    for (const outline of outlines)
      expect(outlineOf((await loadRun(stores.journal, outline.id)) as Run)).toEqual(outline);
  });

  test('is found through its index', async () => {
    const ids = (runs) => runs.map(({ id }) => id).sort();
    const own = outlines.filter(({ user }) => user === 'U0MEMBER');
    expect(ids(await listRuns(stores, { user: 'U0MEMBER' }, 100))).toEqual(ids(own));
  });

  test('verifies, with its erased and removed runs, and so does its export', async () => {
    const { lines, breaks } = await exportAll(stores);
    expect(lines.map((line) => JSON.parse(line).type)).toEqual(expect.arrayContaining(['erased', 'removed', 'ended']));
    expect([...breaks, ...checkLines(key, linesOf(`${name}.export.jsonl`))]).toEqual([]);
  });
});
