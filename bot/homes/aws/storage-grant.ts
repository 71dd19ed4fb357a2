import { AssumeRoleCommand, type STSClient } from '@aws-sdk/client-sts';
import type { Manifest } from '../../catalog/registry/manifest.ts';
import type { StorageGrant } from '../../skill-api/protocol.ts';
import { storagePrefix } from './names.ts';
import type { Resources } from './release.ts';

/** The shortest that STS gives, and longer than any call. */
const LIFETIME_SECONDS = 900;

/** Credentials for one call. A skill's own role has no right to the bucket, so these are all that it can use. */
export async function grantStorage(
  client: STSClient,
  resources: Resources,
  manifest: Manifest,
  channel: string,
): Promise<StorageGrant> {
  const { storageRoleArn, storageBucket: bucket, region } = resources;
  const prefix = storagePrefix({ domain: manifest.domain, channel });
  const writable = manifest.uses.storage === 'write';
  const { Credentials } = await client.send(
    new AssumeRoleCommand({
      RoleArn: storageRoleArn,
      RoleSessionName: manifest.id.slice(0, 64),
      DurationSeconds: LIFETIME_SECONDS,
      Policy: JSON.stringify(sessionPolicy(resources, prefix, writable)),
    }),
  );
  const { AccessKeyId: accessKeyId, SecretAccessKey: secretAccessKey, SessionToken: sessionToken } = Credentials ?? {};
  if (!accessKeyId || !secretAccessKey || !sessionToken) throw new Error('STS gave no credentials for the storage.');
  return { kind: 's3', bucket, prefix, region, writable, credentials: { accessKeyId, secretAccessKey, sessionToken } };
}

export function sessionPolicy(
  { storageRoleArn, storageBucket, keyArn }: Resources,
  prefix: string,
  writable: boolean,
): object {
  const [, partition] = storageRoleArn.split(':');
  const bucketArn = `arn:${partition}:s3:::${storageBucket}`;
  const objectActions = ['s3:GetObject', ...(writable ? ['s3:PutObject', 's3:DeleteObject'] : [])];
  const statements = [
    { Action: objectActions, Resource: `${bucketArn}/${prefix}*` },
    { Action: 's3:ListBucket', Resource: bucketArn, Condition: { StringLike: { 's3:prefix': `${prefix}*` } } },
    ...(keyArn ? [{ Action: ['kms:Decrypt', 'kms:GenerateDataKey'], Resource: keyArn }] : []),
  ];
  return { Version: '2012-10-17', Statement: statements.map((statement) => ({ Effect: 'Allow', ...statement })) };
}
