import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, mkdir, stat, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Server } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DeleteItemCommand, DescribeTableCommand, PutItemCommand, QueryCommand } from '@aws-sdk/client-dynamodb';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { FolderInUseError, type LocalStore, openLocalStore } from '../../../../bot/homes/local/store/index.ts';
import { scratchFolder } from '../scratch-folder.ts';

const { Level } = createRequire(import.meta.resolve('dynalite'))('level');

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

async function open(dir = scratchFolder()) {
  const store = await openLocalStore(dir);
  onTestFinished(() => store.close());
  return store;
}

function append({ client, tables }: LocalStore, seq: number, body = '', run = 'r') {
  const Item = { run: { S: run }, seq: { N: `${seq}` }, body: { S: body } };
  return client.send(
    new PutItemCommand({ TableName: tables.journal, Item, ConditionExpression: 'attribute_not_exists(seq)' }),
  );
}

async function read({ client, tables }: LocalStore, Limit?: number) {
  const KeyConditions = { run: { ComparisonOperator: 'EQ' as const, AttributeValueList: [{ S: 'r' }] } };
  return (await client.send(new QueryCommand({ TableName: tables.journal, KeyConditions, Limit }))).Items ?? [];
}

test('a folder that another process holds is refused, and a kill loses no acknowledged write', async () => {
  const dir = scratchFolder();
  const writer = spawn(process.execPath, ['--import', 'tsx', join(import.meta.dirname, 'fixtures/writer.ts'), dir]);
  onTestFinished(() => void writer.kill('SIGKILL'));
  let acknowledged = 0;
  createInterface(writer.stdout).on('line', (line) => {
    acknowledged = Number(line);
  });
  await vi.waitUntil(() => acknowledged > 20, 50_000);

  await expect(openLocalStore(dir)).rejects.toThrow(FolderInUseError);
  writer.kill('SIGKILL');
  await once(writer, 'close');
  expect((await read(await open(dir))).length).toBeGreaterThanOrEqual(acknowledged);
});

test('one process cannot open a folder twice, but can reopen it', async () => {
  const dir = scratchFolder();
  const first = await open(dir);
  await expect(openLocalStore(dir)).rejects.toThrow(FolderInUseError);
  await append(first, 1, '收入');
  await first.close();
  expect(await read(await open(dir))).toMatchObject([{ body: { S: '收入' } }]);
});

test('it listens on nothing, and ignores the AWS settings of the machine', async () => {
  vi.stubEnv('AWS_USE_FIPS_ENDPOINT', 'true');
  vi.stubEnv('AWS_PROFILE', 'absent');
  const listen = vi.spyOn(Server.prototype, 'listen');
  await append(await open(), 1);
  expect(listen).not.toHaveBeenCalled();
});

test('of concurrent conditional puts on one key, exactly one wins', async () => {
  const store = await open();
  const results = await Promise.allSettled(Array.from({ length: 8 }, () => append(store, 1)));
  const refusals = results.flatMap((result) => (result.status === 'rejected' ? [result.reason.name] : []));
  expect(refusals).toEqual(Array(7).fill('ConditionalCheckFailedException'));
});

test('every write is synced, and concurrent writes share syncs', async () => {
  const store = await open();
  const batch = vi.spyOn(Level.prototype, '_batch');
  await Promise.all(Array.from({ length: 50 }, (_, seq) => append(store, seq)));
  await store.client.send(new DeleteItemCommand({ TableName: 'journal', Key: { run: { S: 'r' }, seq: { N: '0' } } }));

  const writes = batch.mock.calls.flatMap(([group]) => group as { key: string }[]);
  expect(writes.filter(({ key }) => key.startsWith('item-'))).toHaveLength(51);
  expect(batch.mock.calls.length).toBeLessThan(10);
  for (const [, options] of batch.mock.calls) expect(options).toMatchObject({ sync: true });
});

test('a storage error fails its request with the cause, and the next one works', async () => {
  const store = await open();
  await append(store, 0);
  vi.spyOn(Level.prototype, '_batch').mockRejectedValue(new Error('No space left on device'));
  await expect(append(store, 1)).rejects.toThrow('No space left on device');
  vi.restoreAllMocks();
  await append(store, 1);
  expect(await read(store)).toHaveLength(2);
});

test('a query closes its iterator, whether or not it reads to the end', async () => {
  const store = await open();
  await Promise.all([1, 2, 3].map((seq) => append(store, seq)));
  const opened = vi.spyOn(Level.prototype, 'attachResource');
  const closed = vi.spyOn(Level.prototype, 'detachResource');
  await read(store);
  await read(store, 1);
  expect(opened).toHaveBeenCalled();
  await vi.waitFor(() => expect(closed).toHaveBeenCalledTimes(opened.mock.calls.length));
});

test('a table that a kill left in CREATING is repaired, and no table has an index', async () => {
  const dir = scratchFolder();
  await (await open(dir)).close();
  const level = new Level(join(dir, 'store'), { valueEncoding: 'json' });
  await level.put('table~journal', { ...(await level.get('table~journal')), TableStatus: 'CREATING' });
  await level.close();

  const store = await open(dir);
  await append(store, 1);
  for (const TableName of Object.values(store.tables)) {
    const { Table } = await store.client.send(new DescribeTableCommand({ TableName }));
    expect(Table?.TableStatus).toBe('ACTIVE');
    expect(Table?.GlobalSecondaryIndexes ?? Table?.LocalSecondaryIndexes).toBeUndefined();
  }
});

test('items are limited by their UTF-8 size and keys may not be empty, as in DynamoDB', async () => {
  const store = await open();
  await append(store, 1, '收'.repeat(130_000));
  await expect(append(store, 2, '收'.repeat(140_000))).rejects.toThrow('Item size has exceeded');
  await expect(append(store, 3, '', '')).rejects.toThrow('empty');
});

test('closing lets a write in flight finish, and later requests fail', async () => {
  const store = await open();
  const { _batch: write } = Level.prototype;
  vi.spyOn(Level.prototype, '_batch').mockImplementation(function (this: unknown, ...args) {
    store.close();
    return write.apply(this, args);
  });
  await append(store, 1);
  await store.close();
  await expect(append(store, 2)).rejects.toThrow('not open');
});

test('the data folder is closed to other users, unless it is one that they all share', async () => {
  const [own, shared] = [scratchFolder(), scratchFolder()];
  await chmod(own, 0o755);
  await chmod(shared, 0o1777);
  await open(own);
  await expect(openLocalStore(shared)).rejects.toThrow('shared by all users');
  expect((await stat(own)).mode & 0o7777).toBe(0o700);
  expect((await stat(shared)).mode & 0o7777).toBe(0o1777);
});

test('a newer format and a damaged store are each refused with the cause', async () => {
  const [newer, damaged] = [scratchFolder(), scratchFolder()];
  await writeFile(join(newer, 'format-version'), '2\n');
  await expect(openLocalStore(newer)).rejects.toThrow(/format "2".*Upgrade Skillhand/);
  await mkdir(join(damaged, 'store'));
  await writeFile(join(damaged, 'store/CURRENT'), 'nonsense');
  await expect(openLocalStore(damaged)).rejects.toThrow(
    /damaged or incomplete.*CURRENT names no manifest.*skillhand restore/s,
  );
});
