import { join } from 'node:path';
import type { Manifest } from '../../../catalog/registry/manifest.ts';
import { redactor } from '../../../skill-api/redact.ts';

export type Variables = Record<string, string | undefined>;

const BOT_SECRETS = ['SLACK_BOT_TOKEN', 'SLACK_APP_TOKEN', 'SLACK_SIGNING_SECRET', 'OPENAI_API_KEY'];
const AWS_SECRETS = ['AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN', 'AWS_CONTAINER_AUTHORIZATION_TOKEN'];
const AWS_SETTINGS = [
  /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|ROLE_\w+|WEB_IDENTITY_TOKEN_FILE|CONTAINER_\w+)$/,
  /^AWS_((DEFAULT_)?(REGION|PROFILE)|CONFIG_FILE|SHARED_CREDENTIALS_FILE)$/,
  /^AWS_(ENDPOINT_URL\w*|USE_\w+_ENDPOINT|EC2_METADATA_\w+|CA_BUNDLE)$/,
];

/** All the variables that a skill's process gets. */
export function skillEnvironment(
  manifest: Manifest,
  settings: Variables,
  own: { folder: string; home: string; runtimeApi: string },
): Variables {
  const reserved = declaredBy(manifest).find((name) => BOT_SECRETS.includes(name));
  if (reserved) throw new Error(`it declares ${reserved}, which is the bot's alone. Give it a secret of its own`);

  return {
    LANG: 'C.UTF-8',
    HOME: own.home,
    TMPDIR: own.home,
    ...settingsFor(manifest, settings),
    AWS_LAMBDA_RUNTIME_API: own.runtimeApi,
    AWS_LAMBDA_FUNCTION_NAME: manifest.id,
    AWS_LAMBDA_FUNCTION_VERSION: '$LATEST',
    AWS_LAMBDA_FUNCTION_MEMORY_SIZE: String(manifest.memory_mb),
    AWS_LAMBDA_LOG_GROUP_NAME: `/aws/lambda/${manifest.id}`,
    AWS_LAMBDA_LOG_STREAM_NAME: manifest.version,
    LAMBDA_TASK_ROOT: own.folder,
  };
}

/** The part of the settings that reaches a skill. */
export function settingsFor(manifest: Manifest, settings: Variables): Variables {
  const declared = declaredBy(manifest).flatMap((name) =>
    settings[name] === undefined ? [] : [[name, settings[name]]],
  );
  return {
    PATH: settings.PATH ?? process.env.PATH,
    ...(manifest.uses.iam.length > 0 && awsSettings(settings)),
    ...Object.fromEntries(declared),
  };
}

function declaredBy({ uses }: Manifest): string[] {
  return [...uses.secrets, ...uses.env];
}

function awsSettings(settings: Variables): Variables {
  // The skill has a home of its own, so it must be told where the user's profiles are.
  const profiles = settings.HOME && {
    AWS_CONFIG_FILE: join(settings.HOME, '.aws/config'),
    AWS_SHARED_CREDENTIALS_FILE: join(settings.HOME, '.aws/credentials'),
  };
  const chosen = Object.entries(settings).filter(([name]) => AWS_SETTINGS.some((pattern) => pattern.test(name)));
  return { ...profiles, ...Object.fromEntries(chosen) };
}

/** Hides a skill's secrets in text. Output is logged line by line, so each line of a secret is hidden too. */
export function secretRedactor({ uses }: Manifest, settings: Variables): (text: string) => string {
  const secrets = [...uses.secrets, ...(uses.iam.length > 0 ? AWS_SECRETS : [])].map((name) => settings[name] ?? '');
  return redactor(secrets.flatMap((secret) => [secret, ...secret.split('\n').map((line) => line.trim())]));
}
