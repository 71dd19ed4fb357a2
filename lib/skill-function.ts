import { RemovalPolicy } from 'aws-cdk-lib';
import { DockerImageAsset, Platform } from 'aws-cdk-lib/aws-ecr-assets';
import { Effect, type IManagedPolicy, PolicyStatement, ServicePrincipal } from 'aws-cdk-lib/aws-iam';
import { CfnFunction } from 'aws-cdk-lib/aws-lambda';
import { LogGroup } from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import type { Manifest } from '../bot/catalog/registry/manifest.ts';
import type { ProcessSkill } from '../bot/catalog/registry/source.ts';
import { skillFunctionName } from '../bot/homes/aws/names.ts';
import type { Data } from './data.ts';
import type { Placement } from './isolated-network.ts';
import type { Plan } from './plan.ts';
import { acknowledgeWildcards, allow, deny, roleWith } from './rights.ts';
import { environmentOf, grantsOf } from './skill-problems.ts';

interface SkillFunctionProps {
  skill: ProcessSkill;
  /** Its Docker build context. */
  image: string;
  plan: Plan;
  data: Data;
  fence: IManagedPolicy;
  placement?: Placement;
}

const NETWORK_INTERFACE_ACTIONS = [
  'ec2:CreateNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:DeleteNetworkInterface',
  'ec2:AssignPrivateIpAddresses',
  'ec2:UnassignPrivateIpAddresses',
];

/** A manifest as a boundary: one version of a skill, with its own image, role and log group. */
export class SkillFunction extends Construct {
  constructor(scope: Construct, id: string, { skill, image, plan, data, fence, placement }: SkillFunctionProps) {
    super(scope, id);
    const { manifest } = skill;
    const { uses } = manifest;
    const grants = grantsOf(skill, plan.settings.env);
    const secretArns = data.secretArns(uses.secrets);

    const logs = new LogGroup(this, 'Logs', {
      logGroupName: `/skillhand/${plan.stage}/skills/${manifest.id}/${manifest.version.replace('+', '_')}`,
      retention: plan.settings.log_days,
      removalPolicy: RemovalPolicy.DESTROY,
    });
    const role = roleWith(this, 'Role', new ServicePrincipal('lambda.amazonaws.com'), [
      allow(['logs:CreateLogStream', 'logs:PutLogEvents'], [logs.logGroupArn]),
      ...data.readingSecrets(uses.secrets),
      noOtherSecrets([...secretArns.values()], grants),
      ...grants.map(({ actions, resources }) => allow(actions, resources)),
      ...(placement ? joiningVpc() : []),
    ]);
    role.addManagedPolicy(fence);
    acknowledgeWildcards(
      role,
      "The manifest declares it, or Lambda needs it to join a VPC and the skill's code is denied it.",
    );

    const variables = {
      ...environmentOf(skill, plan.settings.env),
      ...Object.fromEntries([...secretArns].map(([name, arn]) => [`${name}_ARN`, arn])),
    };
    new CfnFunction(this, 'Function', {
      functionName: skillFunctionName(plan.stage, manifest),
      description: `${manifest.id}@${manifest.version}`,
      packageType: 'Image',
      code: {
        imageUri: new DockerImageAsset(this, 'Image', { directory: image, platform: Platform.LINUX_AMD64 }).imageUri,
      },
      role: role.roleArn,
      memorySize: manifest.memory_mb,
      timeout: Math.ceil(manifest.timeout_ms / 1000),
      environment: Object.keys(variables).length > 0 ? { variables } : undefined,
      loggingConfig: { logGroup: logs.logGroupName },
      vpcConfig: placement,
    });
  }
}

/** The part of the fence that differs from skill to skill. */
function noOtherSecrets(own: string[], declared: Manifest['uses']['iam']): PolicyStatement {
  const named = declared.flatMap(({ resources }) => resources).filter((arn) => arn.includes(':secretsmanager:'));
  const actions = ['secretsmanager:GetSecretValue'];
  const notResources = [...own, ...named];
  return notResources.length > 0
    ? new PolicyStatement({ effect: Effect.DENY, actions, notResources })
    : deny(actions, ['*']);
}

/** Lambda makes the network interfaces with this role. Only a call from the function's code carries its ARN. */
function joiningVpc(): PolicyStatement[] {
  return [
    allow(NETWORK_INTERFACE_ACTIONS, ['*']),
    deny(NETWORK_INTERFACE_ACTIONS, ['*'], { Null: { 'lambda:SourceFunctionArn': 'false' } }),
  ];
}
