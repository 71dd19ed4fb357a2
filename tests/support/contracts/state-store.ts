import { randomUUID } from 'node:crypto';
import { type DynamoDBClient, GetItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { StateStore } from '../../../bot/store/state/state-store.ts';

interface Home {
  client: DynamoDBClient;
  tables: { state: string };
  close(): Promise<void>;
}

const increment = (count = 0) => count + 1;

/** What `StateStore` guarantees, on whichever DynamoDB `open` supplies. */
export function stateStoreContract(open: () => Promise<Home>): void {
  let home: Home;
  let state: StateStore;
  let pk: string;
  let now: number;
  const anotherProcess = () => new StateStore(home.client, home.tables.state, () => now);

  beforeAll(async () => {
    home = await open();
  });
  afterAll(() => home.close());
  beforeEach(() => {
    [pk, now, state] = [randomUUID(), Date.now(), anotherProcess()];
  });

  async function keys(range?: Parameters<StateStore['query']>[1]) {
    const found = [];
    for await (const { sk } of state.query(pk, range)) found.push(sk);
    return found;
  }

  /** Hands the first command of a kind to `meddle`, which stands for the network between client and table. */
  function intercept(
    command: string,
    meddle: (send: () => Promise<unknown>, input: { RequestItems?: unknown }) => Promise<unknown>,
  ) {
    let used = false;
    const name = randomUUID();
    home.client.middlewareStack.add(
      (next, { commandName }) =>
        (args) => {
          if (used || commandName !== command) return next(args);
          used = true;
          return meddle(() => next(args), args.input as object) as ReturnType<typeof next>;
        },
      { step: 'initialize', name },
    );
    onTestFinished(() => void home.client.middlewareStack.remove(name));
    return { wasUsed: () => used };
  }

  function loseReply(command: string, { arrives = true, meanwhile = async (): Promise<unknown> => undefined } = {}) {
    return intercept(command, async (send) => {
      if (arrives) await send();
      await meanwhile();
      throw new Error('socket hang up');
    });
  }

  test('a value comes back as it was put, until it is deleted', async () => {
    for (const value of [{ text: '收入 🙂', list: [1.5, null] }, 0, '', false, null]) {
      await state.put(pk, 'a', value);
      expect(await state.get(pk, 'a')).toEqual(value);
    }
    await state.delete(pk, 'a');
    expect(await state.get(pk, 'a')).toBeUndefined();
  });

  test('empty or long keys and large values are refused by their UTF-8 size, before anything is written', async () => {
    await expect(state.put('', 'a', 1)).rejects.toThrow('pk must have 1 to 2048 bytes');
    await expect(state.get(pk, '收'.repeat(342))).rejects.toThrow('sk must have 1 to 1024 bytes');
    const entries = [1, '收'.repeat(140_000)].map((value, index) => ({ pk, sk: `${index}`, value }));
    await expect(state.putAll(entries)).rejects.toThrow('over the limit');
    expect(await keys()).toEqual([]);
  });

  test('an item in a newer format is refused, not misread', async () => {
    const Item = { pk: { S: pk }, sk: { S: 'a' }, v: { N: '2' }, rev: { S: 'x' }, data: { S: '1' } };
    await home.client.send(new PutItemCommand({ TableName: home.tables.state, Item }));
    await expect(state.get(pk, 'a')).rejects.toThrow('newer Skillhand');
  });

  test('an expired item reads as absent from that millisecond, and an update keeps the expiry', async () => {
    await state.put(pk, 'a', 5, { expiresAt: now + 60_001 });
    now += 60_000;
    expect(await state.update(pk, 'a', increment)).toBe(6);
    now += 1;
    expect(await state.get(pk, 'a')).toBeUndefined();
    expect(await keys()).toEqual([]);
    await state.update(pk, 'a', increment);
    expect(await state.get(pk, 'a')).toBe(1);
  });

  test('a sweep deletes what has expired, but not what is renewed meanwhile', async () => {
    const expiresAt = now + 60_000;
    await state.putAll(['old', 'renewed'].map((sk) => ({ pk, sk, value: 1, expiresAt })));
    await state.put(pk, 'lasting', 1);
    now = expiresAt;
    intercept('ScanCommand', (send) => send().finally(() => state.put(pk, 'renewed', 2)));
    await state.sweep();
    const Key = { pk: { S: pk }, sk: { S: 'old' } };
    const { Item } = await home.client.send(new GetItemCommand({ TableName: home.tables.state, Key }));
    expect(Item).toBeUndefined();
    expect(await keys()).toEqual(['lasting', 'renewed']);
  });

  test('putAll writes more than one batch, and sends again what was left unprocessed', async () => {
    intercept('BatchWriteItemCommand', async (_, input) => ({ output: { UnprocessedItems: input.RequestItems } }));
    const entries = Array.from({ length: 60 }, (_, value) => ({ pk, sk: `${value}`, value }));
    await state.putAll([{ pk, sk: '0', value: 'replaced' }, ...entries]);
    expect(await keys()).toHaveLength(60);
    expect(await state.get(pk, '0')).toBe(0);
  });

  test.each([
    ['one process', () => state],
    ['separate processes', anotherProcess],
  ])('fifty concurrent updates from %s each apply once', async (_, caller) => {
    const counts = await Promise.all(Array.from({ length: 50 }, () => caller().update(pk, 'n', increment)));
    expect(new Set(counts).size).toBe(50);
    expect(await state.get(pk, 'n')).toBe(50);
  });

  test('an update that returns its argument or throws writes nothing, and undefined deletes', async () => {
    await state.put(pk, 'a', { n: 1 });
    const put = loseReply('PutItemCommand');
    expect(await state.update(pk, 'a', (current) => current)).toEqual({ n: 1 });
    await expect(state.update(pk, 'a', () => JSON.parse('{'))).rejects.toThrow(SyntaxError);
    expect(put.wasUsed()).toBe(false);
    await state.update(pk, 'a', () => undefined);
    expect(await keys()).toEqual([]);
  });

  test.each([
    { start: 0, arrives: true, others: 0 },
    { start: 0, arrives: true, others: 2 },
    { start: 0, arrives: false, others: 2 },
    { start: 5, arrives: true, others: 0 },
    { start: 5, arrives: true, others: 2 },
    { start: 5, arrives: false, others: 0 },
    { start: 5, arrives: false, others: 2 },
  ])('an update whose reply is lost applies once: %o', async ({ start, arrives, others }) => {
    if (start) await state.put(pk, 'n', start);
    const meanwhile = () =>
      Promise.all(Array.from({ length: others }, () => anotherProcess().update(pk, 'n', increment)));
    loseReply('PutItemCommand', { arrives, meanwhile });
    await state.update(pk, 'n', increment);
    expect(await state.get(pk, 'n')).toBe(start + others + 1);
  });

  test('an update whose fate cannot be told fails rather than apply again', async () => {
    await state.put(pk, 'n', 5);
    loseReply('PutItemCommand', { meanwhile: () => state.delete(pk, 'n') });
    await expect(state.update(pk, 'n', increment)).rejects.toThrow('could not be confirmed');
    expect(await keys()).toEqual([]);
  });

  test('a deletion whose reply is lost spares a value made after it', async () => {
    await state.put(pk, 'a', 'old');
    loseReply('DeleteItemCommand', { meanwhile: () => state.put(pk, 'a', 'new') });
    await state.update(pk, 'a', () => undefined);
    expect(await state.get(pk, 'a')).toBe('new');
  });

  test('a query gives exactly the keys in its range, in order, at any page size', async () => {
    const all = ['a', 'a#1', 'a#2', 'a#收', 'a#～', 'a#🙂', 'ab', 'b', 'b#1'];
    await state.putAll(all.map((sk) => ({ pk, sk, value: 1 })));
    const key = fc.constantFrom(...all, 'a#', 'a#15', 'z');
    const range = fc.record(
      {
        prefix: key,
        from: key,
        to: key,
        after: key,
        newestFirst: fc.boolean(),
        pageSize: fc.integer({ min: 1, max: 4 }),
      },
      { requiredKeys: [] },
    );
    const sparse = fc.tuple(range, fc.subarray(['prefix', 'from', 'to', 'after']));
    const order = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));
    const property = fc.asyncProperty(sparse, async ([full, dropped]) => {
      const chosen: typeof full = { ...full, ...Object.fromEntries(dropped.map((name) => [name, undefined])) };
      const { prefix = '', from, to, after, newestFirst } = chosen;
      const expected = (newestFirst ? all.toReversed() : all)
        .filter((sk) => sk.startsWith(prefix) && (!from || order(sk, from) >= 0) && (!to || order(sk, to) <= 0))
        .filter((sk) => !after || order(sk, after) === (newestFirst ? -1 : 1));
      expect(await keys(chosen)).toEqual(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });

  test('a query reads no page that the caller does not reach', async () => {
    await state.putAll(['a', 'b', 'c'].map((sk) => ({ pk, sk, value: sk })));
    const items = state.query(pk, { pageSize: 2 })[Symbol.asyncIterator]();
    await items.next();
    const secondPage = intercept('QueryCommand', (send) => send());
    expect((await items.next()).value).toEqual({ sk: 'b', value: 'b' });
    expect(secondPage.wasUsed()).toBe(false);
    await items.next();
    expect(secondPage.wasUsed()).toBe(true);
  });
}
