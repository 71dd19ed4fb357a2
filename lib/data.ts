import { Aws, Duration, RemovalPolicy } from 'aws-cdk-lib';
import {
  AttributeType,
  BillingMode,
  StreamViewType,
  Table,
  TableEncryption,
  type TableProps,
} from 'aws-cdk-lib/aws-dynamodb';
import type { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import { BlockPublicAccess, Bucket, BucketEncryption } from 'aws-cdk-lib/aws-s3';
import { CfnScheduleGroup } from 'aws-cdk-lib/aws-scheduler';
import { CfnSecret } from 'aws-cdk-lib/aws-secretsmanager';
import { Construct } from 'constructs';
import { JOURNAL_KEY, resourceName, secretName } from '../bot/homes/aws/names.ts';
import { TABLE_KEYS, TTL_ATTRIBUTE } from '../bot/store/state/tables.ts';
import { acknowledge, allow } from './rights.ts';

interface DataProps {
  stage: string;
  secrets: string[];
  key?: IKey;
}

/** Kept when the stack is destroyed, but not when a first deploy rolls back, which would block the second. */
const KEPT = RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE;
/** As far back as the tables' point-in-time recovery goes. */
const RECOVERY = Duration.days(35);

/** All that outlives `cdk destroy`. Its names are fixed, so a later deploy can adopt it again. */
export class Data extends Construct {
  readonly journal: Table;
  readonly state: Table;
  readonly files: Bucket;
  readonly storage: Bucket;
  readonly scheduleGroup: string;
  readonly schedules: CfnScheduleGroup;
  readonly key?: IKey;
  readonly #stage: string;
  readonly #secrets = new Map<string, CfnSecret>();

  constructor(scope: Construct, id: string, { stage, secrets, key }: DataProps) {
    super(scope, id);
    this.#stage = stage;
    this.key = key;
    this.journal = this.#table('journal', { stream: StreamViewType.KEYS_ONLY });
    this.state = this.#table('state', { timeToLiveAttribute: TTL_ATTRIBUTE });
    this.files = this.#bucket('files');
    this.storage = this.#bucket('storage');
    for (const name of [JOURNAL_KEY, ...secrets]) this.#secrets.set(name, this.#secret(name));
    this.scheduleGroup = resourceName(stage, 'schedules');
    this.schedules = new CfnScheduleGroup(this, 'schedules', { name: this.scheduleGroup });
    this.schedules.applyRemovalPolicy(KEPT);
  }

  /** By name: the ARN of each of these secrets that exists. */
  secretArns(names: string[]): Map<string, string> {
    return new Map([...this.#secrets].filter(([name]) => names.includes(name)).map(([name, { ref }]) => [name, ref]));
  }

  readingSecrets(names: string[]): PolicyStatement[] {
    const arns = [...this.secretArns(names).values()];
    return arns.length > 0 ? [allow(['secretsmanager:GetSecretValue'], arns), ...this.usingKey('secretsmanager')] : [];
  }

  /** The operator's key, if there is one, through these services only. */
  usingKey(...services: string[]): PolicyStatement[] {
    if (!this.key) return [];
    const via = { StringEquals: { 'kms:ViaService': services.map((it) => `${it}.${Aws.REGION}.amazonaws.com`) } };
    const actions = ['kms:Decrypt', ...(services.includes('s3') ? ['kms:GenerateDataKey'] : [])];
    return [allow(actions, [this.key.keyArn], via)];
  }

  #table(name: keyof typeof TABLE_KEYS, props: Partial<TableProps>): Table {
    const { partition, sort } = TABLE_KEYS[name];
    const types = { S: AttributeType.STRING, N: AttributeType.NUMBER };
    return new Table(this, name, {
      tableName: resourceName(this.#stage, name),
      partitionKey: { name: partition.name, type: types[partition.type] },
      sortKey: { name: sort.name, type: types[sort.type] },
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      encryption: this.key ? TableEncryption.CUSTOMER_MANAGED : TableEncryption.AWS_MANAGED,
      encryptionKey: this.key,
      removalPolicy: KEPT,
      ...props,
    });
  }

  #bucket(name: string): Bucket {
    const bucket = new Bucket(this, name, {
      bucketName: resourceName(this.#stage, `${name}-${Aws.ACCOUNT_ID}-${Aws.REGION}`),
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      enforceSSL: true,
      encryption: this.key ? BucketEncryption.KMS : BucketEncryption.S3_MANAGED,
      encryptionKey: this.key,
      bucketKeyEnabled: this.key && true,
      versioned: true,
      lifecycleRules: [
        {
          noncurrentVersionExpiration: RECOVERY,
          expiredObjectDeleteMarker: true,
          abortIncompleteMultipartUploadAfter: Duration.days(1),
        },
      ],
      removalPolicy: KEPT,
    });
    acknowledge(
      bucket,
      'S1',
      'The journal records which skill was given which file. Access logs would outlive erasure.',
    );
    return bucket;
  }

  /** With neither a value nor a recipe for one, a secret is created empty, so there is no placeholder to accept. */
  #secret(name: string): CfnSecret {
    const secret = new CfnSecret(this, `secret-${name}`, {
      name: secretName(this.#stage, name),
      kmsKeyId: this.key?.keyArn,
      generateSecretString: name === JOURNAL_KEY ? { passwordLength: 64, excludePunctuation: true } : undefined,
    });
    secret.applyRemovalPolicy(KEPT);
    acknowledge(secret, 'SMG4', 'Another party issues it, or it keys a hash chain that a rotation would break.');
    return secret;
  }
}
