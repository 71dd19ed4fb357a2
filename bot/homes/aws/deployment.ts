import { GetParameterCommand, ParameterNotFound, SSMClient } from '@aws-sdk/client-ssm';
import type { Logger } from 'pino';
import { STAGE_NAME } from '../../catalog/config/aws.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { outputsParameter } from './names.ts';
import type { Outputs, Release } from './release.ts';
import { s3Files } from './s3-files.ts';
import { Stage } from './stage.ts';

export interface Deployment {
  outputs: Outputs;
  /** Its catalog and configuration are those that were deployed, whatever the folder holds now. */
  stage: Stage;
}

/** Finds a stage in the account and region of the caller's AWS profile. Throws a `UsageError` that gives the fix. */
export async function findDeployment(name: string, log: Logger): Promise<Deployment> {
  if (!STAGE_NAME.test(name)) throw new UsageError(`"${name}" is not a stage. Give one such as staging or prod.`);
  const outputs = await readOutputs(name);
  if (outputs.version !== 1) throw new UsageError(`${name} was deployed by a newer Skillhand. Upgrade to reach it.`);

  const { bucket, key } = outputs.release;
  const json = await s3Files(bucket, { region: outputs.region })
    .get(key)
    .catch((error: unknown) => {
      throw new UsageError(`s3://${bucket}/${key} could not be read: ${messageOf(error)}. It takes s3:GetObject.`);
    });
  if (!json) throw new UsageError(`The catalog of ${name} is gone from s3://${bucket}. Deploy the stage again.`);
  const release: Release = JSON.parse(json.toString());
  return { outputs, stage: new Stage(outputs, release, log) };
}

async function readOutputs(name: string): Promise<Outputs> {
  const client = new SSMClient();
  try {
    const { Parameter } = await client.send(new GetParameterCommand({ Name: outputsParameter(name) }));
    return JSON.parse(Parameter?.Value ?? '');
  } catch (error) {
    if (error instanceof ParameterNotFound) {
      const fix = `Run \`npx cdk deploy -c stage=${name}\`, or set AWS_PROFILE and AWS_REGION to where it is.`;
      throw new UsageError(`The stage ${name} is not deployed in ${await client.config.region()}. ${fix}`);
    }
    throw new UsageError(`AWS could not be asked for ${name}: ${messageOf(error)}. Check AWS_PROFILE and AWS_REGION.`);
  }
}
