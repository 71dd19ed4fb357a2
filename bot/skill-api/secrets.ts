import { SkillError } from './define-skill.ts';
import { redactor } from './redact.ts';

/** The bot never learns what this process has fetched, so it cannot hide it. */
let fetched: string[] = [];
/** People's tokens keep changing, so only the latest are hidden. */
const MAX_HIDDEN = 100;
let hide = redactor([]);

export function withoutFetchedSecrets<Value>(value: Value): Value {
  return hide(value);
}

export function hideInOutput(secret: string | undefined): void {
  if (!secret) return;
  fetched = [...fetched.filter((it) => it !== secret), secret].slice(-MAX_HIDDEN);
  hide = redactor(fetched);
}

/** A secret is the variable `NAME` on one machine. On AWS, `NAME_ARN` names it in Secrets Manager. */
export async function readSecret(
  name: string,
  env: Record<string, string | undefined>,
  signal: AbortSignal,
): Promise<string> {
  const arn = env[`${name}_ARN`];
  const value = env[name] || (arn && (await fetchSecret(arn, signal)));
  if (!value) throw new SkillError(503, `The secret ${name} has no value yet. Ask an operator to set it.`);
  return value;
}

/** Nothing is cached, so a rotated secret takes effect with the next call. */
async function fetchSecret(arn: string, abortSignal: AbortSignal): Promise<string | undefined> {
  const { ResourceNotFoundException, SecretsManager } = await import('@aws-sdk/client-secrets-manager');
  const [, , , region] = arn.split(':');
  const client = new SecretsManager({ region });
  try {
    const { SecretString } = await client.getSecretValue({ SecretId: arn }, { abortSignal });
    // A secret that was stored from a file ends with that file's line break.
    const value = SecretString?.trim();
    hideInOutput(value);
    return value;
  } catch (error) {
    if (error instanceof ResourceNotFoundException) return undefined;
    throw error;
  } finally {
    client.destroy();
  }
}
