import { loadConfig } from '../../catalog/config/load-config.ts';
import { prepareDataFolder } from '../../homes/local/data-folder.ts';
import { type Env, readSettings, type Settings, slackAccessOf } from '../../homes/local/settings.ts';
import { chooseEmbedder } from '../../planner/embeddings/choose-embedder.ts';
import { modelFromEnv } from '../../planner/model/model-from-env.ts';
import { Workspace } from '../../slack/workspace.ts';
import { readCatalog } from '../read-catalog.ts';
import { checkConnections } from './connections.ts';
import { examineModel } from './context-size.ts';
import { type CheckResult, type Examination, failed, note, ok } from './examination.ts';
import { checkAdmins, checkApprovers, checkCatalog, checkNode } from './folder.ts';
import { checkEmbeddings } from './models.ts';
import { runHealth } from './run-health.ts';
import { checkAppToken, checkBotToken } from './slack.ts';

/** Resolves to whether there is a bot to ask. */
export async function examineMachine(examination: Examination): Promise<boolean> {
  await examination.check('Node', () => checkNode(process.versions.node));
  const settings = await examination.obtain('Configuration', () => readSettings(process.env));
  if (!settings) return false;
  const { env, dir, dataDir } = settings;

  const isConfigured = await examination.check('Configuration', () => checkAdmins(loadConfig(dir)));
  if (isConfigured) await examination.check('Skills', () => skills(dir));
  else examination.skip('Skills');
  if (isConfigured)
    await examination.check('Connections', () =>
      checkConnections(loadConfig(dir), async (secret) => (env[secret]?.trim() ? undefined : 'Set it in .env.')),
    );
  const hasData = await examination.check('Data folder', async () => ok(await prepareDataFolder(dataDir)));
  await examination.check('Slack', () => slack(env, isConfigured && loadConfig(dir).slack.agent_view));
  await examination.check('Model', () => examineModel(modelFromEnv(env)));
  await examination.check('Embeddings', () => embeddings(settings));
  if (isConfigured && hasData) await examination.check('Health', runHealth);
  else examination.skip('Health');
  return isConfigured && hasData;
}

async function skills(dir: string): Promise<CheckResult[]> {
  const catalog = await readCatalog();
  return [...checkCatalog(catalog), ...checkApprovers(catalog, loadConfig(dir))];
}

async function slack(env: Env, agentView: boolean): Promise<CheckResult[]> {
  const access = slackAccessOf(env);
  const appToken = env.SLACK_APP_TOKEN;
  const canReceive = Boolean(appToken || env.SLACK_SIGNING_SECRET?.trim());
  if (!access && !canReceive) {
    return [
      note('No workspace is set, and `skillhand dev` needs none. `skillhand manifest` prints the app to create.'),
    ];
  }
  if (!access) return [failed('SLACK_BOT_TOKEN is not set. Copy it from OAuth & Permissions in your Slack app.')];

  const verdicts = [await checkBotToken(new Workspace(access).client, agentView)];
  if (appToken) verdicts.push(await checkAppToken(new Workspace({ ...access, token: appToken }).client));
  if (!canReceive) {
    verdicts.push(failed('No event can arrive. Set SLACK_SIGNING_SECRET, or SLACK_APP_TOKEN for Socket Mode.'));
  }
  return verdicts;
}

async function embeddings({ env, cacheDir }: Settings): Promise<CheckResult> {
  const chosen = await chooseEmbedder({ env, cacheDir, download: 'never' });
  return checkEmbeddings(chosen).finally(chosen.close);
}
