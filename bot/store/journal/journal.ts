/**
 * The journal table:
 *
 *   run (partition)  seq (sort)  nonce    entries                      or  spilled
 *   r3k9…            0           random   JSON of the events from seq      the SHA-256 of that JSON
 *
 * One item is one append, and may hold several events. Its conditional put is the checkpoint, the lock, the dedupe
 * and the audit entry at once. An append too large for an item goes to the file store, under `runs/RUN/journal/`.
 */
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import {
  type AttributeValue,
  BatchGetItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  paginateQuery,
} from '@aws-sdk/client-dynamodb';
import type { FileStore } from '../files/file-store.ts';
import { runFolder, sha256 } from '../files/run-files.ts';
import { type Entry, EVENT_VERSION, type Head, headAfter, seal } from './chain.ts';

const MAX_INLINE_BYTES = 64 * 1024;

export type Item = Record<string, AttributeValue>;

interface NewEvent {
  type: string;
  at: number;
  body: object;
}

interface JournalOptions {
  client: DynamoDBClient;
  table: string;
  files: FileStore;
  /** The secret behind the hash chain. */
  key: string;
}

/** What is stored is at fault, not the way to it, so trying again will not help. */
export class UnreadableError extends Error {
  override readonly name = 'UnreadableError';
}

export class Journal {
  readonly options: JournalOptions;
  /** What this process has just stored, under its run's id. What others store is found only by reading. */
  readonly appends = new EventEmitter<Record<string, [Entry[]]>>().setMaxListeners(0);

  constructor(options: JournalOptions) {
    this.options = options;
  }

  /** The events that follow `head`, oldest first. */
  async read(head: Head): Promise<Entry[]> {
    const entries: Entry[] = [];
    for await (const item of this.items(head)) entries.push(...(await this.unpack(item)));
    return entries;
  }

  /**
   * Returns the new head, or undefined if another writer got there first. One that throws may have landed, so whoever
   * tries it again must give the same `nonce`.
   */
  async append(head: Head, events: NewEvent[], nonce?: string): Promise<Head | undefined> {
    if (head.isClosed) throw new Error(`Run ${head.run} has been erased, so nothing can be added to it.`);
    let next = head;
    const entries = events.map((event) => {
      const entry = seal(this.options.key, next, event);
      next = headAfter(entry);
      return entry;
    });
    const item = await this.pack(head.run, head.length, entries, nonce);
    if (!(await this.#putNew(item))) return undefined;
    this.appends.emit(head.run, entries);
    return next;
  }

  /** The runs that may have more than `length` events, of up to 100. Each `length` must be the end of an append. */
  async grown(ends: Pick<Head, 'run' | 'length'>[]): Promise<Set<string | undefined>> {
    if (ends.length === 0) return new Set();
    const { client, table } = this.options;
    const Keys = ends.map(({ run, length }) => ({ run: { S: run }, seq: { N: String(length) } }));
    const { Responses, UnprocessedKeys } = await client.send(
      new BatchGetItemCommand({ RequestItems: { [table]: { Keys, ConsistentRead: true } } }),
    );
    return new Set([...(Responses?.[table] ?? []), ...(UnprocessedKeys?.[table]?.Keys ?? [])].map(({ run }) => run?.S));
  }

  async *items({ run, length }: Head): AsyncIterable<Item> {
    const pages = paginateQuery(
      { client: this.options.client },
      {
        TableName: this.options.table,
        ConsistentRead: true,
        KeyConditionExpression: '#run = :run AND seq >= :seq',
        ExpressionAttributeNames: { '#run': 'run' },
        ExpressionAttributeValues: { ':run': { S: run }, ':seq': { N: String(length) } },
      },
    );
    for await (const page of pages) yield* page.Items ?? [];
  }

  async pack(run: string, seq: number, entries: Entry[], nonce: string = randomUUID()): Promise<Item> {
    const item = { run: { S: run }, seq: { N: String(seq) }, nonce: { S: nonce } };
    const json = JSON.stringify(entries);
    if (Buffer.byteLength(json) <= MAX_INLINE_BYTES) return { ...item, entries: { S: json } };

    const bytes = Buffer.from(json);
    const hash = sha256(bytes);
    await this.options.files.put(spillKey(run, hash), bytes);
    return { ...item, spilled: { S: hash } };
  }

  async unpack({ run, entries, spilled }: Item): Promise<Entry[]> {
    const json = entries?.S ?? (await this.options.files.get(spillKey(`${run?.S}`, `${spilled?.S}`)))?.toString();
    if (json === undefined) throw new UnreadableError(`Part of run ${run?.S} is missing from the file store.`);
    const unpacked = parseEntries(`${run?.S}`, json);
    if (unpacked.some((entry) => entry?.v > EVENT_VERSION)) {
      throw new UnreadableError(`Run ${run?.S} was written by a newer Skillhand. Upgrade to read it.`);
    }
    return unpacked;
  }

  async #putNew(item: Item): Promise<boolean> {
    const { client, table } = this.options;
    try {
      await client.send(
        new PutItemCommand({ TableName: table, Item: item, ConditionExpression: 'attribute_not_exists(seq)' }),
      );
      return true;
    } catch (error) {
      // Whatever the error, the put may have landed with its reply lost. The nonce says whose item is there.
      const { Item: stored } = await client.send(
        new GetItemCommand({ TableName: table, Key: keyOf(item), ConsistentRead: true }),
      );
      if (!stored) throw error;
      return stored.nonce?.S === item.nonce?.S;
    }
  }
}

function parseEntries(run: string, json: string): Entry[] {
  try {
    return [...JSON.parse(json)];
  } catch (cause) {
    throw new UnreadableError(`Part of run ${run} is not a list of events.`, { cause });
  }
}

export function keyOf({ run, seq }: Item): Item {
  return { run, seq } as Item;
}

export function spillKey(run: string, hash: string): string {
  return `${runFolder(run)}journal/${hash}`;
}
