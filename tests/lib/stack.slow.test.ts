import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { App, Stack } from 'aws-cdk-lib';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { AwsSolutionsChecks } from 'cdk-nag';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import type { Skill } from '../../bot/catalog/registry/registry.ts';
import { EMBEDDER_PING } from '../../bot/homes/aws/own-functions.ts';
import type { Resources } from '../../bot/homes/aws/release.ts';
import { s3Files } from '../../bot/homes/aws/s3-files.ts';
import { sessionPolicy } from '../../bot/homes/aws/storage-grant.ts';
import { loadShippedSkills } from '../support/shipped-skills.ts';
import {
  bucket,
  type Call,
  CLEARING,
  DELETING,
  FILE,
  KEY,
  keyVia,
  lambda,
  on,
  RECORDING,
  REWRITING,
  reading,
  SKILL_SECRETS,
  STORED,
  table,
  USING_KEY,
  WAKING,
} from './calls.ts';
import { ACCOUNT, arn, may, type Principal, REGION, rolesOf } from './policies.ts';
import { type Assembly, readJson, synth } from './synth.ts';

const FIXTURE = fileURLToPath(new URL('fixtures/everything-on', import.meta.url));
const SHELL_SECRET = 'a-secret-of-the-shell';

const shipped = await loadShippedSkills();
const assemblies = {} as Record<'staging' | 'prod', Assembly>;
let prod: ReturnType<typeof rolesOf>;
let staging: ReturnType<typeof rolesOf>;

beforeAll(async () => {
  for (const name of ['GITHUB_TOKEN', 'OPENAI_API_KEY', 'SLACK_BOT_TOKEN']) vi.stubEnv(name, SHELL_SECRET);
  for (const stage of ['staging', 'prod'] as const) {
    const usual = process.umask(0o027);
    assemblies[stage] = await synth({ dir: FIXTURE, stage }).finally(() => process.umask(usual));
  }
  vi.unstubAllEnvs();
  [prod, staging] = [rolesOf(assemblies.prod, 'prod'), rolesOf(assemblies.staging, 'staging')];
}, 600_000);

afterAll(() => {
  for (const { remove } of Object.values(assemblies)) remove();
});

describe('the templates', () => {
  test("cdk-nag's AWS Solutions pack finds nothing that is not answered with a reason", () => {
    const findingsIn = (app: App) => new AwsSolutionsChecks(app).validateScope(app).violations;
    for (const { app } of Object.values(assemblies)) expect(findingsIn(app)).toEqual([]);
    const careless = new App();
    new Bucket(new Stack(careless), 'Bucket');
    expect(findingsIn(careless)).not.toEqual([]);
  });

  test('the embedder is sent its ping every five minutes, by a rule that may invoke it', () => {
    const propertiesOf = (type: string) => assemblies.prod.all(type).map(({ Properties }) => Properties);
    const embedder = { 'Fn::GetAtt': [expect.stringContaining('embedder'), 'Arn'] };
    expect(propertiesOf('AWS::Events::Rule')).toContainEqual({
      ScheduleExpression: 'rate(5 minutes)',
      State: 'ENABLED',
      Targets: [expect.objectContaining({ Arn: embedder, Input: JSON.stringify(EMBEDDER_PING) })],
    });
    expect(propertiesOf('AWS::Lambda::Permission')).toContainEqual(
      expect.objectContaining({ FunctionName: embedder, Principal: 'events.amazonaws.com' }),
    );
  });

  test('cfn-lint finds nothing', async () => {
    const files = Object.values(assemblies).flatMap(({ dir, templates }) =>
      [...templates.keys()].map((it) => join(dir, it)),
    );
    // W3005: the CDK writes a DependsOn beside a reference that already implies it.
    const result = await promisify(execFile)('cfn-lint', ['--ignore-checks', 'W3005', '--template', ...files]).catch(
      (error) => error,
    );
    expect([result.stdout, result.code]).toEqual(['', undefined]);
  });

  test('every shipped skill that can be turned on is deployed, and nothing that costs money while idle', () => {
    const { all } = assemblies.prod;
    expect(prod.functions.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['db.db_query', 'examples.text_diff', 'embedder']),
    );
    for (const type of ['NatGateway', 'InternetGateway', 'Instance', 'Route'])
      expect(all(`AWS::EC2::${type}`)).toEqual([]);
    expect(all('AWS::EC2::VPCEndpoint').map((it) => it.Properties.VpcEndpointType)).toEqual(['Gateway']);
  });

  test('a skill runs where its manifest says, and the isolated endpoint admits only our buckets', () => {
    const placeOf = (id: string) =>
      JSON.stringify(
        assemblies.prod.all('AWS::Lambda::Function').find((it) => it.Properties.Description?.startsWith(id))?.Properties
          .VpcConfig,
      );
    expect(placeOf('data.data_stats@')).toMatch(/IsolatedVpcskillsSubnet/);
    expect(placeOf('db.db_query@')).toMatch(/subnet-0a1b2c3d/);
    expect(placeOf('web.page_read@')).toBeUndefined();
    const { Statement } = prod.resolve(assemblies.prod.all('AWS::EC2::VPCEndpoint')[0]?.Properties.PolicyDocument);
    expect(Statement.flatMap((it: { Resource: string[] }) => it.Resource).sort()).toEqual(
      ['files', 'storage'].flatMap((name) => [bucket('prod', name), `${bucket('prod', name)}/*`]),
    );
  });

  test('tables, buckets and secrets are kept, and the worker changes only after its skills', () => {
    const { all, root } = assemblies.prod;
    const data = ['DynamoDB::Table', 'S3::Bucket', 'SecretsManager::Secret'].flatMap((type) => all(`AWS::${type}`));
    expect(new Set(data.map((it) => it.DeletionPolicy))).toEqual(new Set(['RetainExceptOnCreate']));
    const shards = Object.keys(root.Resources).filter(
      (id) => root.Resources[id]?.Type === 'AWS::CloudFormation::Stack',
    );
    const worker = all('AWS::Lambda::Function').find((it) => it.Properties.FunctionName === 'skillhand-prod-worker');
    expect(worker?.DependsOn).toEqual(expect.arrayContaining(shards));
  });

  test('the isolated subnets resolve the hosts that the SDK gives our buckets, and no other name', async () => {
    const { all, root } = assemblies.prod;
    const [group] = all('AWS::Route53Resolver::FirewallRuleGroup');
    const rules = group?.Properties.FirewallRules.map(({ Action, FirewallDomainListId: list }) => [
      Action,
      prod.resolve(root.Resources[list['Fn::GetAtt'][0]]?.Properties.Domains),
    ]);
    const options = { region: REGION, credentials: { accessKeyId: 'test', secretAccessKey: 'test' } };
    const hostOf = async (name: string) => {
      const files = s3Files(`skillhand-prod-${name}-${ACCOUNT}-${REGION}`, {
        ...options,
        ignoreConfiguredEndpointUrls: true,
      });
      return new URL(await files.signedUrl('PUT', 'a', 1000)).host;
    };
    expect(rules).toEqual([
      ['ALLOW', [await hostOf('files'), await hostOf('storage')]],
      ['BLOCK', ['*']],
    ]);
  });

  test("the ingress is throttled, logs expire, alarms reach the topic, and a skill has its manifest's limits", () => {
    const propertiesOf = (type: string) => assemblies.prod.all(`AWS::${type}`).map((it) => it.Properties);
    expect(propertiesOf('ApiGatewayV2::Stage')).toMatchObject([{ DefaultRouteSettings: { ThrottlingRateLimit: 50 } }]);
    expect(new Set(propertiesOf('Logs::LogGroup').map((it) => it.RetentionInDays))).toEqual(new Set([90]));
    const alarmed = propertiesOf('CloudWatch::Alarm').filter((it) => it.AlarmActions?.length === 1);
    expect(alarmed.map((it) => it.MetricName)).toEqual(expect.arrayContaining(['StuckRuns', '5xx']));
    const { manifest } = shipped.skills.find((it) => it.manifest.id === 'docs.image_ocr') as Skill;
    expect(propertiesOf('Lambda::Function').find((it) => it.Description?.startsWith(manifest.id))).toMatchObject({
      MemorySize: manifest.memory_mb,
      Timeout: manifest.timeout_ms / 1000,
    });
  });

  test("under a strict umask, all code is still readable by Lambda's user", () => {
    const { dir } = assemblies.prod;
    const paths = readdirSync(dir, { recursive: true })
      .map(String)
      .filter((path) => path.startsWith('asset.'));
    expect(paths.length).toBeGreaterThan(100);
    expect(paths.filter((path) => (statSync(join(dir, path)).mode & 0o004) === 0)).toEqual([]);
  });

  test('a schedule in skillhand.yaml is deployed, and calls the waker by its name', () => {
    expect(assemblies.prod.all('AWS::Scheduler::Schedule').map((it) => it.Properties)).toMatchObject([
      {
        GroupName: 'skillhand-prod-schedules',
        ScheduleExpression: 'cron(0 9 ? * MON *)',
        ScheduleExpressionTimezone: 'Europe/Berlin',
        Target: { Input: '{"schedule":"triage","dueAt":"<aws.scheduler.scheduled-time>"}' },
      },
    ]);
  });

  test('the role of the schedules, which outlive the stack, has the same ARN after every deploy', () => {
    expect(prod.named('ScheduleRole').arn).toBe(
      `arn:aws:iam::${ACCOUNT}:role/skillhand/skillhand-prod-schedules-${REGION}`,
    );
  });

  test("nothing in the assembly comes from the shell's secrets, and a skill's image is the same in each stage", () => {
    const { dir } = assemblies.prod;
    const files = readdirSync(dir, { recursive: true }).map((name) => join(dir, String(name)));
    expect(files.filter((file) => statSync(file).isFile() && readFileSync(file).includes(SHELL_SECRET))).toEqual([]);
    const imagesOf = (it: Assembly) => Object.keys(readJson(join(it.dir, 'Team.assets.json')).dockerImages);
    expect(imagesOf(assemblies.prod)).toEqual(expect.arrayContaining(imagesOf(assemblies.staging)));
  });
});

const invokingSkills = () =>
  prod.functions.filter((it) => it.isSkill).flatMap((it) => on(it.functionArn, 'lambda', 'InvokeFunction'));
const assuming = ({ arn: role, trust }: Principal): Call => ['sts:AssumeRole', role, { resourcePolicy: trust }];

/** The calls whose verdict is not `expected`. */
async function exceptions(who: Principal, expected: boolean, calls: Call[]) {
  const verdicts = await Promise.all(calls.map((call) => may(who, ...call)));
  return calls
    .filter((_, index) => verdicts[index] !== expected)
    .map(([action, resource]) => `${who.arn}: ${action} ${resource}`);
}
const allows = async (who: Principal, ...calls: Call[]) => expect(await exceptions(who, true, calls)).toEqual([]);
const refuses = async (who: Principal, ...calls: Call[]) => expect(await exceptions(who, false, calls)).toEqual([]);

function callsOfTheBot(): Record<string, Call[]> {
  const toScheduler = { context: { 'iam:PassedToService': 'scheduler.amazonaws.com' } };
  return {
    ingress: [...RECORDING, ...WAKING, ...reading('SLACK_SIGNING_SECRET', 'SLACK_BOT_TOKEN', 'HOOK_SECRET')],
    worker: [
      ...RECORDING,
      ...WAKING,
      ...reading('SLACK_BOT_TOKEN', 'OPENAI_API_KEY'),
      ...invokingSkills(),
      ...['keeper', 'embedder'].flatMap((name) => on(lambda(name), 'lambda', 'InvokeFunction')),
      ...on(
        arn('scheduler', 'schedule/skillhand-prod-schedules/s1'),
        'scheduler',
        'CreateSchedule UpdateSchedule DeleteSchedule',
      ),
      ['iam:PassRole', prod.named('ScheduleRole').arn, toScheduler],
      assuming(prod.named('StorageRole')),
    ],
    waker: [
      ...reading('SLACK_BOT_TOKEN'),
      ...RECORDING,
      ...WAKING,
      ...on(`${table('journal')}/stream/2026`, 'dynamodb', 'DescribeStream GetRecords GetShardIterator'),
    ],
    keeper: [...RECORDING, ...DELETING, ...CLEARING],
  };
}

describe('under an IAM simulator', () => {
  test("every call that the bot's code makes is allowed", async () => {
    for (const [name, calls] of Object.entries(callsOfTheBot())) await allows(prod.of(name), ...calls, ...USING_KEY);
    for (const it of prod.functions) await allows(it, ...on(it.logStream, 'logs', 'CreateLogStream PutLogEvents'));
    await allows(prod.named('DriverRole'), ...on(lambda('worker'), 'lambda', 'InvokeFunction'));
    await allows(prod.named('ScheduleRole'), ...on(lambda('waker'), 'lambda', 'InvokeFunction'));
  });

  test("no skill reaches the bot's tables, buckets, secrets, roles or other skills", async () => {
    const botSecrets = reading('SLACK_BOT_TOKEN', 'SLACK_SIGNING_SECRET', 'OPENAI_API_KEY', 'HOOK_SECRET');
    const calls = [...RECORDING, ...WAKING, ...STORED, ...botSecrets, assuming(prod.named('StorageRole'))];
    for (const skill of prod.functions.filter((it) => it.isSkill))
      await refuses(skill, ...calls, ...invokingSkills().slice(0, 2));
  });

  test('the fence holds even for a skill that someone has made an administrator', async () => {
    const everything = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] };
    const skill = prod.of('web.page_read');
    const widened = { ...skill, policies: [...skill.policies, everything] };
    await allows(widened, ['s3:GetObject', 'arn:aws:s3:::reports/a']);
    await refuses(
      widened,
      ...RECORDING,
      ...WAKING,
      ...STORED,
      ...reading('GITHUB_TOKEN'),
      ...invokingSkills(),
      assuming(prod.named('StorageRole')),
    );
  });

  test("a skill reads its own secrets and no other's", async () => {
    const readers = async (name: string) => {
      const verdicts = await Promise.all(prod.functions.map((it) => may(it, ...(reading(name)[0] as Call))));
      return prod.functions
        .filter((_, index) => verdicts[index])
        .map((it) => it.name)
        .sort();
    };
    expect(await Promise.all(SKILL_SECRETS.map(readers))).toEqual([
      ['dev.issue_create', 'dev.workflow_run'],
      ['db.db_query'],
      ['db.db_write'],
      ['dev.private_git_log_read'],
    ]);
    await allows(prod.of('db.db_query'), keyVia('secretsmanager'));
  });

  test("a call's storage credentials reach its own domain and channel, and write only if it may", async () => {
    const role = prod.named('StorageRole');
    const storage = bucket('prod', 'storage');
    const resources = { storageRoleArn: role.arn, storageBucket: storage.split(':').pop(), keyArn: KEY } as Resources;
    const as = (writable: boolean, ...calls: Call[]) =>
      calls.map(
        ([action, resource, given]): Call => [
          action,
          resource,
          { ...given, sessionPolicy: sessionPolicy(resources, 'files/C1/', writable) },
        ],
      );
    const listing = (prefix: string): Call => ['s3:ListBucket', storage, { context: { 's3:prefix': prefix } }];
    const elsewhere = ['knowledge/C1/a', 'files/C12/a', 'files/C2/a'].flatMap((key) =>
      on(`${storage}/${key}`, 's3', 'GetObject PutObject'),
    );

    await allows(
      role,
      ...as(true, ...STORED, listing('files/C1/'), keyVia('s3', 'kms:GenerateDataKey')),
      ...as(false, ...STORED.slice(0, 1)),
    );
    await refuses(
      role,
      ...as(true, ...elsewhere, listing('files/'), listing(''), ['s3:GetObject', FILE]),
      ...as(false, ...STORED.slice(1)),
    );
  });

  test('ops.logs_query reads the listed log groups and no others', async () => {
    const filtering = (group: string): Call => ['logs:FilterLogEvents', arn('logs', `log-group:${group}`)];
    await allows(prod.of('ops.logs_query'), filtering('/app/web'));
    await refuses(
      prod.of('ops.logs_query'),
      ...['/app/web2', '/hr/payroll', '/skillhand/prod/bot', '/skillhand/staging/skills/db.db_query/1.0.0'].map(
        filtering,
      ),
    );
  });

  test("Lambda may make a skill's network interfaces, and the skill's code may not", async () => {
    const skill = prod.of('data.data_stats');
    const call = (context = {}): Call => ['ec2:CreateNetworkInterface', arn('ec2', 'subnet/subnet-1'), { context }];
    await allows(skill, call());
    await refuses(skill, call({ 'lambda:SourceFunctionArn': skill.functionArn }));
  });

  test("nothing denies Lambda a skill's image, and the skill's code is denied every image", async () => {
    const pulling = { Version: '2012-10-17', Statement: [{ Effect: 'Allow', Action: 'ecr:*', Resource: '*' }] };
    const skill = prod.of('web.page_read');
    const granted = { ...skill, policies: [...skill.policies, pulling] };
    const call = (context = {}): Call => [
      'ecr:BatchGetImage',
      arn('ecr', 'repository/cdk-hnb659fds-container-assets'),
      { context },
    ];
    await allows(granted, call());
    await refuses(granted, call({ 'lambda:SourceFunctionArn': skill.functionArn }));
  });

  test('only the worker invokes a skill or the keeper, only the keeper deletes, and nothing updates the journal', async () => {
    const workers = [
      ...invokingSkills(),
      ...on(lambda('keeper'), 'lambda', 'InvokeFunction'),
      assuming(prod.named('StorageRole')),
    ];
    for (const name of ['ingress', 'waker', 'keeper', 'embedder'])
      await refuses(prod.of(name), ...workers, ...REWRITING);
    for (const name of ['ingress', 'waker', 'worker'])
      await refuses(prod.of(name), ...DELETING, ...CLEARING, ...REWRITING);
    await refuses(prod.of('keeper'), ...STORED.filter(([action]) => action !== 's3:DeleteObject'));
  });

  test('staging reaches nothing of prod', async () => {
    const calls = new Map(
      [...Object.values(callsOfTheBot()).flat(), ...STORED, ...reading(...SKILL_SECRETS)].map((it) => [it.join(), it]),
    );
    const roles = [...staging.functions, ...['StorageRole', 'ScheduleRole', 'DriverRole'].map(staging.named)];
    for (const role of roles) await refuses(role, ...calls.values());
  });
});
