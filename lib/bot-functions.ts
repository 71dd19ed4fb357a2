import { Aws, Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import { Platform } from 'aws-cdk-lib/aws-ecr-assets';
import { Rule, RuleTargetInput, Schedule } from 'aws-cdk-lib/aws-events';
import { LambdaFunction } from 'aws-cdk-lib/aws-events-targets';
import { ArnPrincipal, type IRole, type PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { Code, DockerImageCode, DockerImageFunction, Function as Lambda, Runtime } from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import { CfnSchedule } from 'aws-cdk-lib/aws-scheduler';
import { Construct } from 'constructs';
import { resourceName } from '../bot/homes/aws/names.ts';
import { EMBEDDER_PING, EMBEDDER_TIMEOUT_MS } from '../bot/homes/aws/own-functions.ts';
import type { Resources } from '../bot/homes/aws/release.ts';
import { timersOf } from '../bot/homes/aws/scheduler.ts';
import { botRights, type Places, storageRolePath } from './bot-rights.ts';
import type { BotFunction, Bundles } from './bundles.ts';
import type { Data } from './data.ts';
import type { Plan } from './plan.ts';
import { acknowledge, acknowledgeWildcards, allow, arnOf, roleWith } from './rights.ts';

interface BotFunctionsProps {
  plan: Plan;
  data: Data;
  bundles: Bundles;
}

/** Lambda gives CPU in proportion to memory: a whole core from 1,769 MB, which a cold start before an ack needs. */
const SIZES: Record<BotFunction, { memorySize: number; timeout: Duration }> = {
  ingress: { memorySize: 1769, timeout: Duration.seconds(20) },
  worker: { memorySize: 1024, timeout: Duration.minutes(15) },
  waker: { memorySize: 512, timeout: Duration.minutes(15) },
  keeper: { memorySize: 1024, timeout: Duration.minutes(5) },
};

export const EMBEDDER_MEMORY_MB = 2048;

/** The bot's own functions. Each has its own role, and they share one log group, so that one search finds a run. */
export class BotFunctions extends Construct {
  readonly logs: LogGroup;
  readonly resources: Resources;
  readonly ingress: Lambda;
  readonly worker: Lambda;
  readonly waker: Lambda;
  readonly keeper: Lambda;
  readonly #stage: string;

  constructor(scope: Construct, id: string, { plan, data, bundles }: BotFunctionsProps) {
    super(scope, id);
    this.#stage = plan.stage;
    this.logs = new LogGroup(this, 'Logs', {
      logGroupName: `/skillhand/${plan.stage}/bot`,
      retention: plan.settings.log_days,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    const places = this.#places(data);
    const rights = botRights(plan, data, places);
    const workerRole = this.#role('worker', rights.worker);
    this.resources = { ...places, storageRoleArn: this.#storageRole(data, workerRole).roleArn };
    const create = (name: BotFunction, role = this.#role(name, rights[name])): Lambda =>
      this.#function(name, bundles.functions[name], role);
    this.ingress = create('ingress');
    this.worker = create('worker', workerRole);
    this.waker = create('waker');
    this.keeper = create('keeper');
    if (bundles.embedder) this.#embedder(bundles.embedder, plan.settings.bot_env.HF_ENDPOINT);
    this.#declaredSchedules(plan, data, places.schedules);
  }

  /** Those of `skillhand.yaml` come and go with a deploy. The others are made by the worker. */
  #declaredSchedules({ release: { config } }: Plan, data: Data, { group, roleArn }: Places['schedules']): void {
    const timers = Object.entries(config.schedules).flatMap(([id, { when, timezone = config.timezone ?? 'UTC' }]) =>
      timersOf({ id, cron: when, timezone }),
    );
    for (const { name, expression, timezone, input } of timers) {
      new CfnSchedule(this, `schedule-${name}`, {
        groupName: group,
        name: `_${name}`,
        scheduleExpression: expression,
        scheduleExpressionTimezone: timezone,
        flexibleTimeWindow: { mode: 'OFF' },
        target: { arn: this.waker.functionArn, roleArn, input },
      }).addResourceDependency(data.schedules);
    }
  }

  #places(data: Data): Places {
    const targetArn = arnOf('lambda', `function:${resourceName(this.#stage, 'waker')}`);
    const scheduler = new ServicePrincipal('scheduler.amazonaws.com', {
      conditions: { StringEquals: { 'aws:SourceAccount': Aws.ACCOUNT_ID } },
    });
    // Schedules outlive the stack and hold this role's ARN, so a later deploy must give it the same one.
    const roleName = resourceName(this.#stage, `schedules-${Aws.REGION}`);
    const rights = [allow(['lambda:InvokeFunction'], [targetArn])];
    const scheduleRole = roleWith(this, 'ScheduleRole', scheduler, rights, { roleName });
    return {
      stage: this.#stage,
      region: Aws.REGION,
      tables: { journal: data.journal.tableName, state: data.state.tableName },
      filesBucket: data.files.bucketName,
      storageBucket: data.storage.bucketName,
      stateMachineArn: arnOf('states', `stateMachine:${resourceName(this.#stage, 'driver')}`),
      schedules: { group: data.scheduleGroup, targetArn, roleArn: scheduleRole.roleArn },
      keyArn: data.key?.keyArn,
    };
  }

  /** The worker narrows this to one domain and channel for each call. */
  #storageRole(data: Data, worker: IRole): IRole {
    const rights = [
      allow(['s3:GetObject', 's3:PutObject', 's3:DeleteObject'], [data.storage.arnForObjects('*')]),
      allow(['s3:ListBucket'], [data.storage.bucketArn]),
      ...data.usingKey('s3'),
    ];
    const path = storageRolePath(this.#stage);
    const role = roleWith(this, 'StorageRole', new ArnPrincipal(worker.roleArn), rights, { path });
    acknowledgeWildcards(role, "Each session's policy narrows it to one domain and channel.");
    return role;
  }

  #role(name: string, rights: PolicyStatement[]): IRole {
    const logging = allow(['logs:CreateLogStream', 'logs:PutLogEvents'], [this.logs.logGroupArn]);
    const lambda = new ServicePrincipal('lambda.amazonaws.com');
    const role = roleWith(this, `${name}-role`, lambda, [logging, ...rights]);
    acknowledgeWildcards(
      role,
      "A prefix of this stage's own objects, skills, schedules or roles. ListStreams takes no resource.",
    );
    return role.withoutPolicyUpdates();
  }

  #function(name: BotFunction, bundle: string, role: IRole): Lambda {
    const lambda = new Lambda(this, name, {
      ...SIZES[name],
      functionName: resourceName(this.#stage, name),
      runtime: Runtime.NODEJS_24_X,
      code: Code.fromAsset(bundle),
      handler: 'index.handler',
      role,
      logGroup: this.logs,
      environment: { SKILLHAND_RESOURCES: Stack.of(this).toJsonString(this.resources) },
    });
    acknowledge(lambda, 'L1', 'Node 24 is the newest version that the tests run on.');
    return lambda;
  }

  /** Apart from the worker, which spends most of its time waiting and would pay for the model's memory throughout. */
  #embedder(context: string, hub?: string): void {
    const embedder = new DockerImageFunction(this, 'embedder', {
      functionName: resourceName(this.#stage, 'embedder'),
      code: DockerImageCode.fromImageAsset(context, {
        platform: Platform.LINUX_AMD64,
        buildArgs: hub ? { HF_ENDPOINT: hub } : undefined,
      }),
      memorySize: EMBEDDER_MEMORY_MB,
      timeout: Duration.millis(EMBEDDER_TIMEOUT_MS),
      role: this.#role('embedder', []),
      logGroup: this.logs,
    });
    const event = RuleTargetInput.fromObject(EMBEDDER_PING);
    new Rule(this, 'Warm', {
      schedule: Schedule.rate(Duration.minutes(5)),
      targets: [new LambdaFunction(embedder, { event })],
    });
  }
}
