import { type CreateTableInput, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { messageOf } from '../../../errors.ts';
import { isRecord } from '../../../is-record.ts';
import { TABLE_KEYS, type TableNames } from '../../../store/state/tables.ts';
import { inProcessClientOptions, type ServiceRequest, type ServiceResponse } from '../in-process-client.ts';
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

export function clientOf(dynalite: Pick<Dynalite, 'run'>): DynamoDBClient {
  return new DynamoDBClient(inProcessClientOptions((request) => answer(dynalite, request)));
}

async function answer(dynalite: Pick<Dynalite, 'run'>, { headers, body }: ServiceRequest): Promise<ServiceResponse> {
  const [, operation = ''] = (headers['x-amz-target'] ?? '').split('.');
  try {
    return jsonResponse(200, await dynalite.run(operation, body));
  } catch (error) {
    if (isRefusal(error)) return jsonResponse(error.statusCode, error.body);
    return jsonResponse(500, { __type: 'InternalServerError', message: `The store failed: ${messageOf(error)}` });
  }
}

function isRefusal(error: unknown): error is Refusal {
  return isRecord(error) && typeof error.statusCode === 'number';
}

function jsonResponse(statusCode: number, body: unknown): ServiceResponse {
  return { statusCode, headers: {}, body: Buffer.from(JSON.stringify(body ?? {})) };
}
