/** The only writes that change what the journal has stored. Each may be repeated, and only the keeper may call them. */
import { ConditionalCheckFailedException, DeleteItemCommand, PutItemCommand } from '@aws-sdk/client-dynamodb';
import { runFolder } from '../files/run-files.ts';
import { type Entry, ERASED, emptyHead, type Head, REMOVED, seal } from './chain.ts';
import { type Item, type Journal, keyOf, spillKey } from './journal.ts';

/** The body of a tombstone: the run that asked for the removal, and the head of the chain that was removed. */
export interface Tombstone extends Pick<Head, 'length' | 'hash'> {
  by: string;
}

/** Nulls every body of a run but that of its `erased` event. */
export async function eraseBodies(journal: Journal, run: string): Promise<void> {
  const isToErase = ({ type, body }: Entry): boolean => body !== null && type !== ERASED && type !== REMOVED;
  for await (const item of journal.items(emptyHead(run))) {
    const entries = await journal.unpack(item);
    if (!entries.some(isToErase)) continue;
    const headers = entries.map((entry) => (isToErase(entry) ? { ...entry, body: null } : entry));
    await replace(journal, item, await journal.pack(run, Number(item.seq?.N), headers));
  }
}

/** Puts a tombstone in place of a run's first item, which also keeps its id from being used again. */
export async function writeTombstone(journal: Journal, run: string, body: Tombstone, at: number): Promise<void> {
  const { client, table, key } = journal.options;
  const tombstone = seal(key, emptyHead(run), { type: REMOVED, at, body });
  await client.send(new PutItemCommand({ TableName: table, Item: await journal.pack(run, 0, [tombstone]) }));
}

export async function deleteAfterTombstone(journal: Journal, run: string): Promise<void> {
  const { client, table } = journal.options;
  for await (const item of journal.items({ ...emptyHead(run), length: 1 })) {
    await client.send(new DeleteItemCommand({ TableName: table, Key: keyOf(item) }));
  }
}

/** Deletes all of a run's folder but the spills that its items still name. Returns how many of its files went. */
export async function emptyFolder(journal: Journal, run: string): Promise<number> {
  const { files } = journal.options;
  const inUse = new Set<string>();
  for await (const { spilled } of journal.items(emptyHead(run))) if (spilled?.S) inUse.add(spillKey(run, spilled.S));

  let count = 0;
  for await (const key of files.list(runFolder(run))) {
    if (inUse.has(key)) continue;
    await files.delete(key);
    if (key.startsWith(`${runFolder(run)}files/`)) count += 1;
  }
  return count;
}

/** Does nothing if another keeper has replaced or deleted the item, so that nothing removed comes back. */
async function replace({ options: { client, table } }: Journal, { nonce }: Item, Item: Item): Promise<void> {
  const unchanged = nonce && { ConditionExpression: 'nonce = :nonce', ExpressionAttributeValues: { ':nonce': nonce } };
  try {
    await client.send(new PutItemCommand({ TableName: table, Item, ...unchanged }));
  } catch (error) {
    if (!(error instanceof ConditionalCheckFailedException)) throw error;
  }
}
