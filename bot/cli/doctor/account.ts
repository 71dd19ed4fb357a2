import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { GetAccountSettingsCommand, type LambdaClient } from '@aws-sdk/client-lambda';
import { GetParameterCommand, ParameterNotFound, type SSMClient } from '@aws-sdk/client-ssm';
import { GetCallerIdentityCommand, type STSClient } from '@aws-sdk/client-sts';
import { messageOf } from '../../errors.ts';
import { type CheckResult, failed, note, ok } from './examination.ts';

const DOCKER_TIMEOUT_MS = 20_000;
const BOOTSTRAP_PARAMETER = '/cdk-bootstrap/hnb659fds/version';
/** A request holds the worker and each skill that it is calling. With none to spare, Slack's events are throttled. */
const MIN_CONCURRENCY = 50;

/** `program` is what CDK builds images with. */
export async function checkDocker(program: string): Promise<CheckResult> {
  try {
    await promisify(execFile)(program, ['info'], { timeout: DOCKER_TIMEOUT_MS });
    return ok(`${program} is running.`);
  } catch (error) {
    const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const fault = isMissing
      ? `${program} is not installed. Install Docker, or set CDK_DOCKER to a program like it.`
      : `\`${program} info\` failed. Start its engine, and check that this user may use it.`;
    return failed(`${fault} \`cdk deploy\` needs it to build the skills' images.`);
  }
}

export async function checkCredentials(client: STSClient): Promise<CheckResult> {
  try {
    const region = await client.config.region();
    const { Arn } = await client.send(new GetCallerIdentityCommand());
    return ok(`${Arn}, in ${region}.`);
  } catch (error) {
    const fix = 'Sign in (`aws sso login` or `aws configure`), and set AWS_PROFILE and AWS_REGION.';
    return failed(`AWS could not say who you are (${messageOf(error)}). ${fix}`);
  }
}

export async function checkBootstrap(client: SSMClient): Promise<CheckResult> {
  try {
    await client.send(new GetParameterCommand({ Name: BOOTSTRAP_PARAMETER }));
    return ok('The region is bootstrapped for CDK.');
  } catch (error) {
    if (!(error instanceof ParameterNotFound)) return unreadable(error, 'ssm:GetParameter');
    return note("The region lacks CDK's default bootstrap. Unless you use your own, run `npx cdk bootstrap`.");
  }
}

export async function checkConcurrency(client: LambdaClient): Promise<CheckResult> {
  try {
    const { AccountLimit } = await client.send(new GetAccountSettingsCommand());
    const free = AccountLimit?.UnreservedConcurrentExecutions ?? 0;
    if (free >= MIN_CONCURRENCY) return ok(`Lambda may run ${free} functions at once.`);
    const fix = 'In Service Quotas, ask for Lambda\'s "Concurrent executions" to be raised to 1,000.';
    return failed(`Lambda may run only ${free} functions at once, and the bot needs ${MIN_CONCURRENCY}. ${fix}`);
  } catch (error) {
    return unreadable(error, 'lambda:GetAccountSettings');
  }
}

function unreadable(error: unknown, action: string): CheckResult {
  return failed(`AWS did not answer (${messageOf(error)}). Check that you are allowed ${action}.`);
}
