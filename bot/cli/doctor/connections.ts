import type { Config } from '../../catalog/config/config.ts';
import type { Connection } from '../../catalog/config/connections.ts';
import { messageOf } from '../../errors.ts';
import { registersApps } from '../../operations/connecting.ts';
import { type CheckResult, failed, ok } from './examination.ts';

/** Says how to fill in a secret that has no value. */
type FixFor = (secret: string) => Promise<string | undefined>;

export function checkConnections({ connections = {} }: Config, fixFor: FixFor): Promise<CheckResult[]> {
  return Promise.all(Object.entries(connections).map(([name, it]) => checkConnection(name, it, fixFor)));
}

async function checkConnection(name: string, connection: Connection, fixFor: FixFor): Promise<CheckResult> {
  const broken = (why: string): CheckResult => failed(`Nobody can sign in to ${name}: ${why}`);
  const { secret, client_id: id } = connection;
  const fix = secret && (await fixFor(secret));
  if (fix) return broken(`the secret ${secret} has no value. ${fix}`);
  try {
    if ((await registersApps(connection)) || id)
      return ok(`${name} is set up. Only a sign-in shows that its app is accepted.`);
    return broken(`it registers no apps by itself. Register one, and set connections.${name}.client_id.`);
  } catch (error) {
    return broken(
      `${messageOf((error as Error).cause ?? error)}. Check connections.${name}.issuer in skillhand.yaml, or give authorize_url and token_url in its place.`,
    );
  }
}
