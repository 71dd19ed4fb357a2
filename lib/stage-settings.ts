import { join } from 'node:path';
import type { StageSettings } from '../bot/catalog/config/aws.ts';
import type { Config } from '../bot/catalog/config/config.ts';
import { describeProblem, type Problem } from '../bot/catalog/registry/registry.ts';
import { messageOf, UsageError } from '../bot/errors.ts';
import { JOURNAL_KEY, SLACK_SECRETS, WORKER_SECRETS } from '../bot/homes/aws/names.ts';
import { slackAccessOf } from '../bot/homes/local/settings.ts';
import { tracerFromEnv } from '../bot/homes/traces.ts';
import { modelFromEnv } from '../bot/planner/model/model-from-env.ts';

export type ResolvedStage = Required<Omit<StageSettings, 'kms_key' | 'vpc'>> & Pick<StageSettings, 'kms_key' | 'vpc'>;

const USUAL_STAGES = ['staging', 'prod'];
const BOT_VARIABLE =
  /^(SKILLHAND_(MODEL|EMBEDDINGS)\w*|SKILLHAND_PUBLIC_URL|OTEL_\w+|OPENAI_BASE_URL|SLACK_API_URL|HF_ENDPOINT)$/;

export function refuse(problems: Problem[]): void {
  if (problems.length > 0) throw new UsageError(problems.map(describeProblem).join('\n'));
}

export function configProblem(dir: string, field: string, message: string): Problem {
  return { file: join(dir, 'skillhand.yaml'), field, message };
}

/** The `aws` block, with one stage's part over it. The environment of the shell that synthesises plays no part. */
export function settingsOf(dir: string, config: Config, stage: string): ResolvedStage {
  const { stages = {}, ...common } = config.aws ?? {};
  const known = [...new Set([...USUAL_STAGES, ...Object.keys(stages)])];
  if (!known.includes(stage)) {
    const message = `There is no stage "${stage}". Choose one of ${known.join(', ')}, or add it here.`;
    refuse([configProblem(dir, 'aws.stages', message)]);
  }
  const own = stages[stage];
  return {
    secrets: [],
    log_days: 90,
    requests_per_second: 50,
    ...common,
    ...own,
    env: { ...config.env, ...common.env, ...own?.env },
    bot_env: { ...common.bot_env, ...own?.bot_env },
  };
}

/** Whatever is in `env` or `bot_env` ends up in a template and a bundle, where many people can read it. */
export function settingProblems(dir: string, settings: ResolvedStage, skillSecrets: string[]): Problem[] {
  const { env, bot_env: botEnv, secrets } = settings;
  const secretNames = [...SLACK_SECRETS, ...WORKER_SECRETS, JOURNAL_KEY, ...secrets, ...skillSecrets];
  const exposed = (field: string, values: object): Problem[] =>
    Object.keys(values)
      .filter((name) => secretNames.includes(name))
      .map((name) => configProblem(dir, `${field}.${name}`, 'is a secret. Remove it, and name it under aws.secrets.'));
  const strays = Object.keys(botEnv)
    .filter((name) => !BOT_VARIABLE.test(name) && !secretNames.includes(name))
    .map((name) => configProblem(dir, `aws.bot_env.${name}`, "is no setting of the bot. A skill's belong under env."));
  const faults = faultsOfBotEnv(settings).map((fault) => configProblem(dir, 'aws.bot_env', fault));
  return [...exposed('env', env), ...exposed('aws.bot_env', botEnv), ...strays, ...faults];
}

/** The bot's settings as the worker will see them, with a stand-in for each key. */
export function botEnvOf({ bot_env: env, secrets }: ResolvedStage): Record<string, string> {
  const keys = WORKER_SECRETS.filter((name) => secrets.includes(name)).map((name) => [name, 'listed']);
  return { ...env, ...Object.fromEntries(keys) };
}

function faultsOfBotEnv(settings: ResolvedStage): string[] {
  try {
    slackAccessOf(settings.bot_env);
    modelFromEnv(botEnvOf(settings));
    tracerFromEnv(settings.bot_env);
    return [];
  } catch (error) {
    return [`${messageOf(error)} (On AWS, a key is set by naming it under aws.secrets.)`];
  }
}
