import { randomUUID } from 'node:crypto';
import { CreateTableCommand, DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { Lambda } from '@aws-sdk/client-lambda';
import { S3 } from '@aws-sdk/client-s3';
import { Scheduler } from '@aws-sdk/client-scheduler';
import { SFN } from '@aws-sdk/client-sfn';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Rest } from '../../../bot/engine/work/advance.ts';
import { type DriverState, Executions, MAX_TURNS } from '../../../bot/homes/aws/driver.ts';
import { lastingBucket } from '../../../bot/homes/aws/lasting-storage.ts';
import { s3Files } from '../../../bot/homes/aws/s3-files.ts';
import { type Due, eventBridgeScheduler } from '../../../bot/homes/aws/scheduler.ts';
import { wakeFor } from '../../../bot/homes/aws/waker.ts';
import { TABLE_KEYS } from '../../../bot/store/state/tables.ts';
import { driverDefinition } from '../../../lib/driver.ts';
import { driverContract } from '../../support/contracts/driver.ts';
import { fileStoreContract } from '../../support/contracts/files.ts';
import { lastingStorageContract } from '../../support/contracts/lasting-storage.ts';
import { schedulerContract } from '../../support/contracts/scheduler.ts';
import { stateStoreContract } from '../../support/contracts/state-store.ts';
import { ACCOUNT, type Emulator, serveFunctions, startEmulator } from './emulator.ts';

const ROLE = `arn:aws:iam::${ACCOUNT}:role/any`;
let aws: Emulator;

beforeAll(async () => {
  aws = await startEmulator({ enforcesIam: false });
});
afterAll(() => aws?.close());

/** A function in the emulator whose handler runs in this process. */
async function createFunction(handle: (event: never) => Promise<unknown>) {
  const { variables, close } = await serveFunctions((_, event) => handle(event));
  const { FunctionArn: arn = '' } = await new Lambda(aws.clientOptions).createFunction({
    FunctionName: randomUUID(),
    Role: ROLE,
    PackageType: 'Image',
    Code: { ImageUri: 'none' },
    Timeout: 60,
    Environment: { Variables: variables },
  });
  return { arn, close };
}

/** The real state machine, around a worker whose `advance` is given. */
async function createDriver(advance: (turn: DriverState) => Promise<Rest>) {
  const sfn = new SFN(aws.clientOptions);
  const worker = await createFunction((turn: DriverState) => executions.takeTurn(turn, advance));
  const definition = JSON.stringify(driverDefinition(worker.arn));
  const { stateMachineArn = '' } = await sfn.createStateMachine({ name: randomUUID(), roleArn: ROLE, definition });
  const executions: Executions = new Executions(sfn, stateMachineArn);
  const statuses = async () => (await sfn.listExecutions({ stateMachineArn })).executions?.map((it) => it.status);
  const settlesAs = (...expected: string[]) =>
    vi.waitFor(async () => expect(await statuses()).toEqual(expected), { timeout: 120_000, interval: 200 });
  return { executions, settlesAs, close: worker.close };
}

describe('the state store on DynamoDB', () =>
  stateStoreContract(async () => {
    const client = new DynamoDBClient(aws.clientOptions);
    const keys = Object.values(TABLE_KEYS.state);
    await client.send(
      new CreateTableCommand({
        TableName: 'state',
        BillingMode: 'PAY_PER_REQUEST',
        AttributeDefinitions: keys.map(({ name, type }) => ({ AttributeName: name, AttributeType: type })),
        KeySchema: keys.map(({ name }, index) => ({ AttributeName: name, KeyType: index ? 'RANGE' : 'HASH' })),
      }),
    );
    return { client, tables: { state: 'state' }, close: async () => client.destroy() };
  }));

describe('files in S3', () =>
  fileStoreContract(async () => {
    await new S3(aws.clientOptions).createBucket({ Bucket: 'files' });
    return s3Files('files', aws.clientOptions);
  }));

describe('the driver on Step Functions', () => {
  driverContract(async (advance) => {
    const { executions, close } = await createDriver(({ run }) => advance(run));
    return { wake: (run, length) => executions.wake(run, length), close };
  });

  test('waking twice for one length starts one execution, even after that has ended', async () => {
    const advance = vi.fn(async (): Promise<Rest> => ({ next: 'stop', reason: 'ended' }));
    const { executions, settlesAs, close } = await createDriver(advance);
    onTestFinished(close);
    await Promise.all([executions.wake('r1', 1), executions.wake('r1', 1)]);
    await settlesAs('SUCCEEDED');
    await executions.wake('r1', 1);
    await settlesAs('SUCCEEDED');
    expect(advance).toHaveBeenCalledOnce();
  });

  test('a long run is handed to a new execution, which still knows the length at which it slept', async () => {
    const turns: DriverState[] = [];
    const { executions, settlesAs, close } = await createDriver(async (turn) =>
      turns.push(turn) > MAX_TURNS ? { next: 'stop', reason: 'ended' } : { next: 'sleep', wakeAt: 0, sleptAtLength: 7 },
    );
    onTestFinished(close);
    await executions.wake('r1', 1);
    await settlesAs('SUCCEEDED', 'SUCCEEDED');
    expect(turns.at(-2)).toMatchObject({ execution: 'r1-1', turns: MAX_TURNS - 1 });
    expect(turns.at(-1)).toMatchObject({ execution: expect.stringMatching(/^r1-x/), turns: 0, sleptAtLength: 7 });
  });

  test('the daily look leaves a wait of a week to a later look', async () => {
    const wakeAt = Date.now() + 7 * 86_400_000;
    const { executions, settlesAs, close } = await createDriver(async () => ({
      next: 'sleep',
      wakeAt,
      sleptAtLength: 2,
    }));
    onTestFinished(close);
    await executions.lookAt('r1', new Date().toISOString().slice(0, 10));
    await settlesAs('SUCCEEDED');
  });
});

describe('schedules on EventBridge Scheduler', () =>
  schedulerContract(async (core) => {
    const client = new Scheduler(aws.clientOptions);
    await client.createScheduleGroup({ Name: 'schedules' });
    const waker = await createFunction((due: Due) => {
      // MiniStack leaves this placeholder as it is.
      const dueAt = due.dueAt.replace('<aws.scheduler.scheduled-time>', new Date().toISOString());
      return wakeFor(core, {} as Executions, { ...due, dueAt });
    });
    const scheduler = eventBridgeScheduler(client, { group: 'schedules', targetArn: waker.arn, roleArn: ROLE });
    return { scheduler, followsCoreClock: false, close: waker.close };
  }));

describe('lasting storage in S3', () =>
  lastingStorageContract(async () => {
    const s3 = new S3(aws.clientOptions);
    const Bucket = randomUUID();
    await s3.createBucket({ Bucket });
    return {
      storage: lastingBucket(Bucket, aws.clientOptions),
      put: (domain, channel, key) => s3.putObject({ Bucket, Key: `${domain}/${channel}/${key}`, Body: 'x' }),
    };
  }));
