import { BatchGetItemCommand, QueryCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import type { Item, Journal } from './journal.ts';

const ITEMS_PER_PAGE = 200;
const KEYS_PER_BATCH = 100;

/**
 * Some of the runs in the table, in no order, following the run `after`. None means that there are no more. Each comes
 * with all of its items, but for the last, which the page may have cut short.
 */
export async function storedRuns(
  { options: { client, table } }: Journal,
  after?: string,
): Promise<Map<string, Item[] | undefined>> {
  const pastItsEnd = after === undefined ? undefined : { run: { S: after }, seq: { N: `${Number.MAX_SAFE_INTEGER}` } };
  const { Items = [] } = await client.send(
    new ScanCommand({ TableName: table, ConsistentRead: true, ExclusiveStartKey: pastItsEnd, Limit: ITEMS_PER_PAGE }),
  );
  const runs = new Map<string, Item[] | undefined>();
  for (const item of Items) {
    const run = item.run?.S;
    if (run !== undefined && run !== after && !runs.get(run)?.push(item)) runs.set(run, [item]);
  }
  const last = [...runs.keys()].at(-1);
  return last === undefined ? runs : runs.set(last, undefined);
}

/** Those of which the table holds nothing. Nearly all have their first item, which a batch can show. */
export async function absentRuns(journal: Journal, runs: string[]): Promise<string[]> {
  const { client, table } = journal.options;
  const absent: string[] = [];
  for (let start = 0; start < runs.length; start += KEYS_PER_BATCH) {
    const batch = runs.slice(start, start + KEYS_PER_BATCH);
    const wanted = {
      Keys: batch.map((run) => ({ run: { S: run }, seq: { N: '0' } })),
      ConsistentRead: true,
      ProjectionExpression: '#run',
      ExpressionAttributeNames: { '#run': 'run' },
    };
    const { Responses } = await client.send(new BatchGetItemCommand({ RequestItems: { [table]: wanted } }));
    const found = new Set(Responses?.[table]?.map(({ run }) => run?.S));
    for (const run of batch) if (!found.has(run) && !(await isStored(journal, run))) absent.push(run);
  }
  return absent;
}

export async function isStored({ options: { client, table } }: Journal, run: string): Promise<boolean> {
  const { Count } = await client.send(
    new QueryCommand({
      TableName: table,
      ConsistentRead: true,
      KeyConditionExpression: '#run = :run',
      ExpressionAttributeNames: { '#run': 'run' },
      ExpressionAttributeValues: { ':run': { S: run } },
      Select: 'COUNT',
      Limit: 1,
    }),
  );
  return Boolean(Count);
}
