import { Aws, NestedStack } from 'aws-cdk-lib';
import { Effect, ManagedPolicy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import type { ProcessSkill } from '../bot/catalog/registry/source.ts';
import { sha256 } from '../bot/store/files/run-files.ts';
import type { Data } from './data.ts';
import { IsolatedNetwork, type Placement } from './isolated-network.ts';
import type { Plan } from './plan.ts';
import { RESERVED } from './reserved.ts';
import { deny } from './rights.ts';
import { SkillFunction } from './skill-function.ts';

interface SkillsProps {
  plan: Plan;
  data: Data;
  images: Map<ProcessSkill, string>;
  /** Where `network: vpc` runs. */
  vpc?: Placement;
}

/** A skill's stack follows from its id alone, so adding one moves no other. Changing this number would move them all. */
const SHARDS = 8;

/** One function for each version of each skill, spread over nested stacks that stay under CloudFormation's limits. */
export class Skills extends Construct {
  constructor(scope: Construct, id: string, { plan, data, images, vpc }: SkillsProps) {
    super(scope, id);
    const fence = new ManagedPolicy(this, 'Fence', { path: '/skillhand/', statements: fenceStatements() });
    const needsIsolation = plan.skills.some(({ manifest }) => manifest.uses.network === 'none');
    const isolated = needsIsolation ? new IsolatedNetwork(this, 'Isolated', [data.files, data.storage]) : undefined;
    const placements = { none: isolated?.placement, internet: undefined, vpc };

    const shards = new Map<number, NestedStack>();
    for (const [skill, image] of images) {
      const { id: skillId, version, uses } = skill.manifest;
      const index = Number.parseInt(sha256(skillId).slice(0, 8), 16) % SHARDS;
      const shard = shards.get(index) ?? new NestedStack(this, `Shard${index}`);
      shards.set(index, shard);
      const placement = placements[uses.network];
      new SkillFunction(shard, `${skillId}@${version}`, { skill, image, plan, data, fence, placement });
    }
  }
}

/** Denied to every skill, whatever it declares. Synth refuses the grants that it can see through; this holds anyway. */
function fenceStatements(): PolicyStatement[] {
  const anywhere = (service: string, prefix: string): string => {
    const place = { s3: 's3::', sts: 'iam::*' }[service] ?? `${service}:*:*`;
    return `arn:${Aws.PARTITION}:${place}:${prefix}*`;
  };
  // A skill's own secrets share their prefix with the bot's, so each role denies the others for itself.
  const { secretsmanager: _, ecr = [], ...others } = RESERVED;
  const arnsOf = (services: typeof RESERVED): string[] =>
    Object.entries(services).flatMap(([service, prefixes]) => prefixes.map((prefix) => anywhere(service, prefix)));
  return [
    deny(['*'], arnsOf(others)),
    // Lambda may pull the image with this role. Only a call from the function's code carries its ARN.
    deny(['*'], arnsOf({ ecr }), { Null: { 'lambda:SourceFunctionArn': 'false' } }),
    new PolicyStatement({
      effect: Effect.DENY,
      notActions: ['logs:CreateLogStream', 'logs:PutLogEvents'],
      resources: [anywhere('logs', 'log-group:/skillhand/')],
    }),
  ];
}
