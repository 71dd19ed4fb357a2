import { LambdaClient } from '@aws-sdk/client-lambda';
import { SSMClient } from '@aws-sdk/client-ssm';
import { STSClient } from '@aws-sdk/client-sts';
import { findDeployment } from '../../homes/aws/deployment.ts';
import type { Stage } from '../../homes/aws/stage.ts';
import { modelFromEnv } from '../../planner/model/model-from-env.ts';
import { chooseStage } from '../connect.ts';
import { commandLog } from '../logs.ts';
import { checkBootstrap, checkConcurrency, checkCredentials, checkDocker } from './account.ts';
import { checkConnections } from './connections.ts';
import { examineModel } from './context-size.ts';
import { type CheckResult, type Examination, note } from './examination.ts';
import { checkAdmins, checkApprovers, checkCatalog } from './folder.ts';
import { runHealth } from './run-health.ts';
import { checkBotToken } from './slack.ts';
import { checkIngress, checkSecrets } from './stage.ts';

const CLIENT_OPTIONS = { requestHandler: { connectionTimeout: 5_000, socketTimeout: 20_000 } };
const NEED_THE_STACK = ['Secrets', 'Slack', 'Model', 'Health'];

/** In the order of a first set-up. It judges what was deployed, whatever the folder holds now, and resolves to whether anything was. */
export async function examineStage(examination: Examination, name: string): Promise<boolean> {
  await examination.check('Docker', () => checkDocker(process.env.CDK_DOCKER || 'docker'));
  const isSignedIn = await examination.check('Credentials', () => checkCredentials(new STSClient(CLIENT_OPTIONS)));
  if (!isSignedIn) return examination.skip('Bootstrap', 'Quotas', 'Stack', ...NEED_THE_STACK);
  await examination.check('Bootstrap', () => checkBootstrap(new SSMClient(CLIENT_OPTIONS)));
  await examination.check('Quotas', () => checkConcurrency(new LambdaClient(CLIENT_OPTIONS)));

  const deployment = await examination.obtain('Stack', () => findDeployment(name, commandLog(process.env)));
  if (!deployment) return examination.skip(...NEED_THE_STACK);
  const { outputs, stage } = deployment;
  await examination.check('Stack', () => checkIngress(outputs.url));
  await examination.check('Configuration', () => checkAdmins(stage.release.config));
  await examination.check('Skills', () => [
    ...checkCatalog(stage.catalog),
    ...checkApprovers(stage.catalog, stage.release.config),
  ]);
  await examination.check('Secrets', () => checkSecrets(stage.secrets, stage.release));
  await examination.check('Connections', () =>
    checkConnections(stage.release.config, async (secret) =>
      (await stage.secrets.find(secret)) ? undefined : stage.secrets.howToFill(secret),
    ),
  );
  await examination.check('Slack', () => slack(stage, outputs.url));
  await examination.check('Model', () => model(stage));
  chooseStage(name);
  await examination.check('Health', runHealth);
  return true;
}

async function slack(stage: Stage, url: string): Promise<CheckResult> {
  const workspace = await stage.workspace();
  if (workspace) return checkBotToken(workspace.client);
  return note(`There is no token to check. Create the app from \`skillhand manifest --url ${url}/slack/events\`.`);
}

async function model({ release, secrets }: Stage): Promise<CheckResult | CheckResult[]> {
  const hasKey = release.secrets.includes('OPENAI_API_KEY');
  const OPENAI_API_KEY = hasKey ? await secrets.find('OPENAI_API_KEY') : undefined;
  if (hasKey && !OPENAI_API_KEY) return note('There is no key to check.');
  return examineModel(modelFromEnv({ ...release.env, OPENAI_API_KEY }));
}
