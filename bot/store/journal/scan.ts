import { QueryCommand, ScanCommand } from '@aws-sdk/client-dynamodb';
import type { Journal } from './journal.ts';

const ITEMS_PER_PAGE = 200;

/** Some of the runs in the table, in no order, following the run `after`. None means that there are no more. */
export async function storedRuns({ options: { client, table } }: Journal, after?: string): Promise<string[]> {
  const pastItsEnd = after === undefined ? undefined : { run: { S: after }, seq: { N: `${Number.MAX_SAFE_INTEGER}` } };
  const { Items = [] } = await client.send(
    new ScanCommand({
      TableName: table,
      ConsistentRead: true,
      ProjectionExpression: '#run',
      ExpressionAttributeNames: { '#run': 'run' },
      ExclusiveStartKey: pastItsEnd,
      Limit: ITEMS_PER_PAGE,
    }),
  );
  return [...new Set(Items.flatMap(({ run }) => run?.S ?? []))].filter((run) => run !== after);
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
