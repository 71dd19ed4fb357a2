import { messageOf } from '../../errors.ts';
import type { Release } from '../../homes/aws/release.ts';
import { PLACEHOLDER, type Secrets } from '../../homes/aws/secrets.ts';
import { type CheckResult, failed, ok } from './examination.ts';

/** Long enough for a cold start. */
const INGRESS_TIMEOUT_MS = 20_000;

export async function checkIngress(url: string): Promise<CheckResult> {
  const fault = await fetch(`${url}/health`, { signal: AbortSignal.timeout(INGRESS_TIMEOUT_MS) }).then(
    (response) => (response.ok ? undefined : `answered ${response.status}`),
    (error: Error) => `could not be reached (${messageOf(error.cause ?? error)})`,
  );
  if (fault) return failed(`${url}/health ${fault}. Read the ingress function's log, or deploy the stage again.`);
  return ok(`Deployed, and answering at ${url}.`);
}

/** Says nothing of any secret's value. */
export async function checkSecrets(secrets: Secrets, { secrets: names, config }: Release): Promise<CheckResult[]> {
  const signing = ['SLACK_SIGNING_SECRET', ...Object.values(config.webhooks).map(({ secret }) => secret)];
  async function faultOf(name: string): Promise<string | undefined> {
    const value = await (signing.includes(name) ? secrets.requireSigning(name) : secrets.require(name));
    return PLACEHOLDER.test(value) ? `The secret ${name} is a placeholder. ${secrets.howToFill(name)}` : undefined;
  }
  const faults = await Promise.all(names.map((name) => faultOf(name).catch(messageOf)));
  const verdicts = faults.flatMap((fault) => (fault ? failed(fault) : []));
  return verdicts.length > 0 ? verdicts : [ok(`Filled in: ${names.join(', ')}.`)];
}
