import {
  ConditionalCheckFailedException,
  type CreateTableInput,
  DynamoDBClient,
  DynamoDBServiceException,
} from '@aws-sdk/client-dynamodb';
import { messageOf } from '../../../errors.ts';
import { isRecord } from '../../../is-record.ts';
import { TABLE_KEYS, type TableNames } from '../../../store/state/tables.ts';
import { LOCAL_SETTINGS } from '../in-process-client.ts';
import { type Dynalite, openDynalite, type Refusal } from './dynalite.ts';

export const TABLES: TableNames = { journal: 'journal', state: 'state' };

export async function openTables(path: string): Promise<Dynalite> {
  const dynalite = await openDynalite(path);
  try {
    await dynalite.ensureTable(definitionOf('journal'));
    await dynalite.ensureTable(definitionOf('state'));
    return dynalite;
  } catch (error) {
    await dynalite.close();
    throw error;
  }
}

/** No table may have an index: dynalite writes an item and its index rows apart, so a kill can split them. */
function definitionOf(table: keyof TableNames): CreateTableInput & { TableName: string } {
  const { partition, sort } = TABLE_KEYS[table];
  return {
    TableName: TABLES[table],
    BillingMode: 'PAY_PER_REQUEST',
    AttributeDefinitions: [partition, sort].map(({ name, type }) => ({ AttributeName: name, AttributeType: type })),
    KeySchema: [
      { AttributeName: partition.name, KeyType: 'HASH' },
      { AttributeName: sort.name, KeyType: 'RANGE' },
    ],
  };
}

/** The SDK's client, answered before it has serialised anything: that, and parsing it again, is most of a call's cost. */
export function clientOf(dynalite: Pick<Dynalite, 'run'>): DynamoDBClient {
  const client = new DynamoDBClient(LOCAL_SETTINGS);
  client.middlewareStack.add(
    (_, { commandName = '' }) =>
      async ({ input }) => {
        const output = await dynalite.run(commandName.replace(/Command$/, ''), input).catch(throwAsSdk);
        return { output: { ...output, $metadata: { attempts: 1 } }, response: undefined };
      },
    { step: 'initialize', priority: 'low' },
  );
  return client;
}

function throwAsSdk(error: unknown): never {
  const $metadata = { attempts: 1 };
  if (!isRefusal(error)) {
    const message = `The store failed: ${messageOf(error)}`;
    throw new DynamoDBServiceException({ name: 'InternalServerError', $fault: 'server', $metadata, message });
  }
  const { __type: type, message } = error.body;
  const name = type.replace(/.*#/, '');
  throw name === 'ConditionalCheckFailedException'
    ? new ConditionalCheckFailedException({ $metadata, message })
    : new DynamoDBServiceException({ name, $fault: 'client', $metadata, message });
}

function isRefusal(error: unknown): error is Refusal {
  return isRecord(error) && typeof error.statusCode === 'number';
}
