import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Annotations, AssetStaging, CfnOutput, Stack } from 'aws-cdk-lib';
import type { ISecurityGroup, ISubnet } from 'aws-cdk-lib/aws-ec2';
import { type IKey, Key } from 'aws-cdk-lib/aws-kms';
import { Asset } from 'aws-cdk-lib/aws-s3-assets';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { StringParameter } from 'aws-cdk-lib/aws-ssm';
import { Construct } from 'constructs';
import { outputsParameter } from '../bot/homes/aws/names.ts';
import type { Outputs, Resources } from '../bot/homes/aws/release.ts';
import { makeReadable } from '../bot/homes/containers/stage-image.ts';
import { BotFunctions } from './bot-functions.ts';
import { type Bundles, writeBundles } from './bundles.ts';
import { Data } from './data.ts';
import { Driver } from './driver.ts';
import { FrontDoor } from './front-door.ts';
import type { Placement } from './isolated-network.ts';
import { Monitoring } from './monitoring.ts';
import { type Plan, planStage } from './plan.ts';
import { Skills } from './skills.ts';

export interface SkillhandProps {
  /** @default prod */
  stage?: string;
  /**
   * The folder with `skills/`, `templates/` and `skillhand.yaml`.
   * @default SKILLHAND_DIR, or else the current folder
   */
  dir?: string;
  /**
   * Encrypts the tables, buckets and secrets. Its policy must let the account's IAM policies grant its use.
   * @default `aws.kms_key` in skillhand.yaml, or else AWS's own keys
   */
  encryptionKey?: IKey;
  /**
   * Where skills that declare `network: vpc` run.
   * @default `aws.vpc` in skillhand.yaml
   */
  vpc?: { subnets: ISubnet[]; securityGroups: ISecurityGroup[] };
}

/** One stage of the bot, whole: `await Skillhand.create(stack, 'Bot')`. */
export class Skillhand extends Construct {
  /** The origin of `/slack/events`, `/hooks/NAME`, `/mcp` and `/health`. */
  readonly url: string;
  /** Subscribe to this to hear of stuck runs and failed requests. */
  readonly alarms: ITopic;

  /** Compiling skills takes other processes, which a constructor cannot wait for. Throws a `UsageError` on bad input. */
  static async create(scope: Construct, id: string, props: SkillhandProps = {}): Promise<Skillhand> {
    const plan = await planStage({ stage: props.stage ?? 'prod', dir: props.dir, hasVpc: Boolean(props.vpc) });
    const scratch = await mkdtemp(join(tmpdir(), 'skillhand-synth-'));
    try {
      const bot = new Skillhand(scope, id, props, plan, await writeBundles(plan, scratch));
      // CDK's copies keep the modes of our files, and make their folders under the umask.
      const assets = bot.node.findAll().filter((it) => it instanceof AssetStaging);
      await Promise.all(assets.map(({ absoluteStagedPath }) => makeReadable(absoluteStagedPath)));
      return bot;
    } finally {
      // Each asset has been copied into the cloud assembly by now.
      await rm(scratch, { recursive: true, force: true });
    }
  }

  private constructor(scope: Construct, id: string, props: SkillhandProps, plan: Plan, bundles: Bundles) {
    super(scope, id);
    const { stage, settings, release } = plan;
    const key = props.encryptionKey ?? (settings.kms_key ? Key.fromKeyArn(this, 'Key', settings.kms_key) : undefined);
    const data = new Data(this, 'Data', { stage, secrets: release.secrets, key });
    const skills = new Skills(this, 'Skills', { plan, data, images: bundles.images, vpc: placementOf(props, plan) });
    const functions = new BotFunctions(this, 'Functions', { plan, data, bundles });
    // A registry goes live only once its skills exist. Those that it dropped are deleted last, in the clean-up phase.
    for (const lambda of [functions.worker, functions.waker]) lambda.node.addDependency(skills);

    const { stateMachine } = new Driver(this, 'Driver', functions, data);
    // The ingress must not offer a skill or template that the worker does not know yet.
    functions.ingress.node.defaultChild?.node.addDependency(functions.worker.node.defaultChild as Construct);
    const { api } = new FrontDoor(this, 'FrontDoor', plan, functions.ingress);
    this.url = api.apiEndpoint;
    this.alarms = new Monitoring(this, 'Monitoring', { functions, api, stateMachine }).alarms;

    this.#publish(functions.resources, bundles.releaseFile);
    for (const note of plan.notes) Annotations.of(this).addInfo(note);
  }

  #publish(resources: Resources, releaseFile: string): void {
    const { s3BucketName: bucket, s3ObjectKey: key } = new Asset(this, 'Release', { path: releaseFile });
    const outputs: Outputs = { version: 1, ...resources, url: this.url, release: { bucket, key } };
    new StringParameter(this, 'Outputs', {
      parameterName: outputsParameter(resources.stage),
      stringValue: Stack.of(this).toJsonString(outputs),
    });
    const suffix = resources.stage === 'prod' ? '' : ` --suffix ${resources.stage}`;
    new CfnOutput(this, 'Url', { value: this.url });
    new CfnOutput(this, 'SlackApp', { value: `skillhand manifest --url ${this.url}${suffix}` });
    new CfnOutput(this, 'WhatIsLeft', { value: `skillhand doctor --stage ${resources.stage}` });
  }
}

function placementOf({ vpc }: SkillhandProps, { settings }: Plan): Placement | undefined {
  if (!vpc) return settings.vpc && { subnetIds: settings.vpc.subnets, securityGroupIds: settings.vpc.security_groups };
  return {
    subnetIds: vpc.subnets.map(({ subnetId }) => subnetId),
    securityGroupIds: vpc.securityGroups.map(({ securityGroupId }) => securityGroupId),
  };
}
