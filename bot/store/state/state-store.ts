import { setTimeout as sleep } from 'node:timers/promises';
import {
  BatchWriteItemCommand,
  ConditionalCheckFailedException,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  paginateQuery,
  paginateScan,
  type WriteRequest,
} from '@aws-sdk/client-dynamodb';
import { backoffMs } from '../../backoff.ts';
import { messageOf } from '../../errors.ts';
import { type KeyRange, keyCondition } from './key-range.ts';
import { decodeItem, encodeItem, fateOfWrite, keyOf, newItem, revOf, type StateItem } from './state-item.ts';

interface Expiry {
  /** In epoch milliseconds. From then on the item reads as absent. */
  expiresAt?: number;
}

const BATCH_SIZE = 25;
const MAX_ATTEMPTS = 60;
const MAX_RESENDS = 2;

/** All that is mutable, as JSON values under a partition key and a sort key. Every read is consistent. */
export class StateStore {
  readonly #client: DynamoDBClient;
  readonly #table: string;
  readonly #now: () => number;
  readonly #lastUpdates = new Map<string, Promise<unknown>>();

  constructor(client: DynamoDBClient, tableName: string, now: () => number) {
    this.#client = client;
    this.#table = tableName;
    this.#now = now;
  }

  async get<T>(pk: string, sk: string): Promise<T | undefined> {
    const item = this.#ifLive(await this.#read(pk, sk));
    return item && JSON.parse(item.data);
  }

  async put(pk: string, sk: string, value: unknown, { expiresAt }: Expiry = {}): Promise<void> {
    const Item = encodeItem(pk, newItem(sk, value, expiresAt));
    await this.#client.send(new PutItemCommand({ TableName: this.#table, Item }));
  }

  /** Not atomic: a failure may leave some written. Of entries with one key, the last wins. */
  async putAll(entries: ({ pk: string; sk: string; value: unknown } & Expiry)[]): Promise<void> {
    const distinct = new Map(entries.map((entry) => [JSON.stringify([entry.pk, entry.sk]), entry]));
    const writes = [...distinct.values()].map(({ pk, sk, value, expiresAt }) => ({
      PutRequest: { Item: encodeItem(pk, newItem(sk, value, expiresAt)) },
    }));
    for (let start = 0; start < writes.length; start += BATCH_SIZE) {
      await this.#writeBatch(writes.slice(start, start + BATCH_SIZE));
    }
  }

  async delete(pk: string, sk: string): Promise<void> {
    await this.#client.send(new DeleteItemCommand({ TableName: this.#table, Key: keyOf(pk, sk) }));
  }

  /**
   * Replaces a value atomically and returns the new one. `change` may run several times, so it must be pure.
   * Returning its argument writes nothing, and undefined deletes. Without `expiresAt` the item keeps its expiry.
   */
  update<T>(
    pk: string,
    sk: string,
    change: (current: T | undefined) => T | undefined,
    expiry: Expiry = {},
  ): Promise<T | undefined> {
    // Callers in one process take turns, so that only separate processes ever race.
    const key = JSON.stringify([pk, sk]);
    const run = (): Promise<T | undefined> => this.#compareAndSwap(pk, sk, change, expiry);
    const result = (this.#lastUpdates.get(key) ?? Promise.resolve()).then(run, run).finally(() => {
      if (this.#lastUpdates.get(key) === result) this.#lastUpdates.delete(key);
    });
    this.#lastUpdates.set(key, result);
    return result;
  }

  /** Reads a page at a time, and only as far as the caller does. */
  async *query<T>(pk: string, range: KeyRange & { pageSize?: number } = {}): AsyncIterable<{ sk: string; value: T }> {
    const condition = keyCondition(pk, range);
    if (!condition) return;
    const pages = paginateQuery(
      { client: this.#client, pageSize: range.pageSize ?? 100 },
      { TableName: this.#table, ConsistentRead: true, ScanIndexForward: !range.newestFirst, ...condition },
    );
    for await (const { Items = [] } of pages) {
      for (const item of Items.map(decodeItem)) {
        if (item.sk !== range.after && this.#ifLive(item)) yield { sk: item.sk, value: JSON.parse(item.data) };
      }
    }
  }

  /** Deletes expired items where DynamoDB's TTL does not, and counts them. It scans the table, so call it rarely. */
  async sweep(): Promise<number> {
    const expired = 'expires_ms <= :now';
    const common = { TableName: this.#table, ExpressionAttributeValues: { ':now': { N: String(this.#now()) } } };
    const scan = { ...common, FilterExpression: expired, ProjectionExpression: 'pk, sk' };
    let deleted = 0;
    for await (const { Items = [] } of paginateScan({ client: this.#client, pageSize: 200 }, scan)) {
      const deletions = Items.map(async (Key) => {
        try {
          await this.#client.send(new DeleteItemCommand({ ...common, Key, ConditionExpression: expired }));
          deleted++;
        } catch (error) {
          const wasRenewed = error instanceof ConditionalCheckFailedException;
          if (!wasRenewed) throw error;
        }
      });
      await Promise.all(deletions);
    }
    return deleted;
  }

  async #read(pk: string, sk: string): Promise<StateItem | undefined> {
    const request = { TableName: this.#table, Key: keyOf(pk, sk), ConsistentRead: true };
    const { Item } = await this.#client.send(new GetItemCommand(request));
    return Item && decodeItem(Item);
  }

  #ifLive(item: StateItem | undefined): StateItem | undefined {
    return item?.expiresAt !== undefined && item.expiresAt <= this.#now() ? undefined : item;
  }

  async #writeBatch(writes: WriteRequest[]): Promise<void> {
    let left = writes;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const reply = await this.#client.send(new BatchWriteItemCommand({ RequestItems: { [this.#table]: left } }));
      left = reply.UnprocessedItems?.[this.#table] ?? [];
      if (left.length === 0) return;
      await backOff(attempt);
    }
    throw new Error(`DynamoDB kept throttling ${left.length} writes to ${this.#table}.`);
  }

  async #compareAndSwap<T>(
    pk: string,
    sk: string,
    change: (current: T | undefined) => T | undefined,
    { expiresAt }: Expiry,
  ): Promise<T | undefined> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const before = await this.#read(pk, sk);
      const live = this.#ifLive(before);
      const current: T | undefined = live && JSON.parse(live.data);
      const next = change(current);
      if (next === current) return current;
      const after = next === undefined ? undefined : newItem(sk, next, expiresAt ?? live?.expiresAt, before?.nonces);
      if (await this.#swap(pk, sk, before, after)) return next;
      await backOff(attempt);
    }
    throw new Error(`Other writers changed ${pk} ${sk} first, ${MAX_ATTEMPTS} times in a row.`);
  }

  /** False if another writer came first. */
  async #swap(pk: string, sk: string, before?: StateItem, after?: StateItem): Promise<boolean> {
    const unchanged = before
      ? { ConditionExpression: 'rev = :rev', ExpressionAttributeValues: { ':rev': revOf(before) } }
      : { ConditionExpression: 'attribute_not_exists(pk)' };
    const request = { TableName: this.#table, ...unchanged };
    for (let resends = 0; ; resends++) {
      try {
        if (after) await this.#client.send(new PutItemCommand({ ...request, Item: encodeItem(pk, after) }));
        else await this.#client.send(new DeleteItemCommand({ ...request, Key: keyOf(pk, sk) }));
        return true;
      } catch (cause) {
        // A repeated write, ours or the SDK's, may fail its condition only because the first one got through.
        const isPlainLoss = cause instanceof ConditionalCheckFailedException && cause.$metadata.attempts === 1;
        if (isPlainLoss && resends === 0) return false;
        const fate = fateOfWrite(before, after, await this.#read(pk, sk));
        if (fate === 'applied' || fate === 'beaten') return fate === 'applied';
        if (fate === 'unknown' || resends === MAX_RESENDS) {
          throw new Error(`A write to ${pk} ${sk} could not be confirmed: ${messageOf(cause)}`, { cause });
        }
      }
    }
  }
}

function backOff(attempt: number): Promise<void> {
  return sleep(Math.random() * backoffMs({ firstMs: 10, mostMs: 1_000 }, attempt));
}
