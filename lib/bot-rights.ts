import { Aws } from 'aws-cdk-lib';
import type { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { JOURNAL_KEY, resourceName, SLACK_SECRETS, WORKER_SECRETS } from '../bot/homes/aws/names.ts';
import type { Resources } from '../bot/homes/aws/release.ts';
import type { BotFunction } from './bundles.ts';
import type { Data } from './data.ts';
import type { Plan } from './plan.ts';
import { allow, arnOf } from './rights.ts';

export type Places = Omit<Resources, 'storageRoleArn'>;

/** The storage role trusts the worker's by name, so the worker's can know it only by its path. */
export function storageRolePath(stage: string): string {
  return `/skillhand/${stage}/storage/`;
}

/** All that each of the bot's functions may do, beside writing its log. */
export function botRights(plan: Plan, data: Data, places: Places): Record<BotFunction, PolicyStatement[]> {
  const { journal, state, files, storage } = data;
  const { stateMachineArn, schedules } = places;
  const functionArn = (part: string): string => arnOf('lambda', `function:${resourceName(plan.stage, part)}`);

  // BatchWriteItem can delete, so it is never allowed on the journal. Without ListBucket, a missing file reads as 403.
  const recording = [
    allow(dynamo('GetItem', 'Query', 'PutItem'), [journal.tableArn]),
    allow(dynamo('GetItem', 'Query', 'PutItem', 'DeleteItem', 'BatchWriteItem'), [state.tableArn]),
    allow(['s3:GetObject', 's3:PutObject', 's3:AbortMultipartUpload'], [files.arnForObjects('*')]),
    allow(['s3:ListBucket'], [files.bucketArn]),
    ...data.usingKey('dynamodb', 's3'),
  ];
  const waking = allow(['states:StartExecution'], [stateMachineArn]);

  return {
    ingress: [
      ...recording,
      waking,
      ...data.readingSecrets([JOURNAL_KEY, ...SLACK_SECRETS, ...plan.webhookSecrets, ...plan.clientSecrets]),
    ],
    worker: [
      ...recording,
      waking,
      ...data.readingSecrets([JOURNAL_KEY, 'SLACK_BOT_TOKEN', ...WORKER_SECRETS, ...plan.clientSecrets]),
      allow(['lambda:InvokeFunction'], ['skill-*', 'keeper', 'embedder'].map(functionArn)),
      allow(['sts:AssumeRole'], [`arn:${Aws.PARTITION}:iam::${Aws.ACCOUNT_ID}:role${storageRolePath(plan.stage)}*`]),
      allow(
        ['scheduler:CreateSchedule', 'scheduler:UpdateSchedule', 'scheduler:DeleteSchedule'],
        [arnOf('scheduler', `schedule/${schedules.group}/*`)],
      ),
      allow(['iam:PassRole'], [schedules.roleArn], {
        StringEquals: { 'iam:PassedToService': 'scheduler.amazonaws.com' },
      }),
    ],
    waker: [
      ...recording,
      waking,
      ...data.readingSecrets([JOURNAL_KEY, 'SLACK_BOT_TOKEN']),
      allow(dynamo('DescribeStream', 'GetRecords', 'GetShardIterator'), [journal.tableStreamArn as string]),
      allow(dynamo('ListStreams'), ['*']),
    ],
    keeper: [
      ...recording,
      ...data.readingSecrets([JOURNAL_KEY]),
      allow(dynamo('DeleteItem'), [journal.tableArn]),
      allow(['s3:DeleteObject'], [files.arnForObjects('runs/*'), storage.arnForObjects('*')]),
      allow(['s3:ListBucket'], [storage.bucketArn]),
    ],
  };
}

function dynamo(...actions: string[]): string[] {
  return actions.map((action) => `dynamodb:${action}`);
}
