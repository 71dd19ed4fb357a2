/** The calls that are put to the IAM simulator. All are on the stage prod. */
import { ACCOUNT, arn, type Circumstances, REGION } from './policies.ts';

export const KEY = arn('kms', 'key/1234abcd-12ab-34cd-56ef-1234567890ab');

export type Call = [action: string, resource: string, given?: Circumstances];

export const bucket = (stage: string, name: string) => `arn:aws:s3:::skillhand-${stage}-${name}-${ACCOUNT}-${REGION}`;
export const table = (name: string) => arn('dynamodb', `table/skillhand-prod-${name}`);
export const lambda = (name: string) => arn('lambda', `function:skillhand-prod-${name}`);
export const on = (resource: string, service: string, verbs: string): Call[] =>
  verbs.split(' ').map((verb) => [`${service}:${verb}`, resource]);
export const reading = (...names: string[]): Call[] =>
  names.map((name) => ['secretsmanager:GetSecretValue', arn('secretsmanager', `secret:skillhand/prod/${name}-Ab12Cd`)]);
export const keyVia = (service: string, action = 'kms:Decrypt'): Call => [
  action,
  KEY,
  { context: { 'kms:ViaService': `${service}.${REGION}.amazonaws.com` }, resourcePolicy: KEY_POLICY },
];

const KEY_POLICY = {
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Action: 'kms:*', Resource: '*' }],
};
export const FILE = `${bucket('prod', 'files')}/runs/r1/files/a`;
export const RECORDING = [
  ...on(table('journal'), 'dynamodb', 'GetItem PutItem Query'),
  ...on(table('state'), 'dynamodb', 'GetItem PutItem Query DeleteItem BatchWriteItem'),
  ...on(FILE, 's3', 'GetObject PutObject'),
  ...on(bucket('prod', 'files'), 's3', 'ListBucket'),
  ...reading('SKILLHAND_JOURNAL_KEY'),
];
export const USING_KEY = [
  keyVia('dynamodb'),
  keyVia('secretsmanager'),
  keyVia('s3'),
  keyVia('s3', 'kms:GenerateDataKey'),
];
export const WAKING = on(arn('states', 'stateMachine:skillhand-prod-driver'), 'states', 'StartExecution');
export const DELETING = [...on(table('journal'), 'dynamodb', 'DeleteItem'), ...on(FILE, 's3', 'DeleteObject')];
export const CLEARING = [
  ...on(bucket('prod', 'storage'), 's3', 'ListBucket'),
  ...on(`${bucket('prod', 'storage')}/files/D1/a`, 's3', 'DeleteObject'),
];
export const REWRITING = [
  ...on(table('journal'), 'dynamodb', 'UpdateItem BatchWriteItem PartiQLUpdate PartiQLDelete DeleteTable'),
  ...on(FILE, 's3', 'DeleteObjectVersion'),
  ...on(`${bucket('prod', 'files')}/anchors/r1`, 's3', 'DeleteObject'),
];
export const STORED = on(`${bucket('prod', 'storage')}/files/C1/a`, 's3', 'GetObject PutObject DeleteObject');
export const SKILL_SECRETS = ['GITHUB_TOKEN', 'DB_READ_URL', 'DB_WRITE_URL', 'GIT_TOKEN'];
