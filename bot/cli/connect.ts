import type { Deployment } from '../homes/aws/deployment.ts';
import { afterHandover } from '../homes/local/handover.ts';
import type { Owner, Services } from '../homes/local/owner-api.ts';
import { connectOwner, serveOwner } from '../homes/local/owner-socket.ts';
import { readSettings, type Settings } from '../homes/local/settings.ts';
import type { Operator } from '../operations/operator.ts';
import { cacheCompiledCode } from './compiled-code.ts';

export interface Connection {
  operations: Operator;
  services(): Promise<Services>;
  close(): Promise<void>;
}

let chosenStage: string | undefined;

/** From now on this command works on a deployed stage, and not on this machine's data folder. */
export function chooseStage(name: string | undefined): void {
  chosenStage = name;
}

/** The stage given as `--stage`, if there is one. */
export async function chosenDeployment(): Promise<Deployment | undefined> {
  if (chosenStage === undefined) return undefined;
  const [{ findDeployment }, { commandLog }] = await Promise.all([
    import('../homes/aws/deployment.ts'),
    import('./logs.ts'),
  ]);
  return findDeployment(chosenStage, commandLog(process.env));
}

export async function connect(): Promise<Connection> {
  const deployment = await chosenDeployment();
  if (!deployment) return reachOwner();
  const { stage } = deployment;
  const { operatorOf } = await import('../operations/operator.ts');
  const workspace = await stage.workspace();
  return {
    operations: operatorOf(await stage.core(workspace)),
    services: async () => ({ slack: workspace?.access, model: stage.release.env.SKILLHAND_MODEL }),
    close: async () => {},
  };
}

/** Reaches the process that owns the data folder, or becomes it. */
async function reachOwner(): Promise<Connection> {
  const settings = readSettings(process.env);
  return afterHandover(async () => {
    const owner = await connectOwner<Owner>(settings.dataDir);
    return owner
      ? { operations: owner, services: owner.services, close: async () => owner.close() }
      : becomeOwner(settings);
  });
}

async function becomeOwner(settings: Settings): Promise<Connection> {
  cacheCompiledCode(settings.cacheDir);
  const [{ openLocalBot }, { ownerApiOf }, { commandLog }] = await Promise.all([
    import('../homes/local/local-bot.ts'),
    import('../homes/local/owner-api.ts'),
    import('./logs.ts'),
  ]);
  const bot = await openLocalBot({ settings, log: commandLog(settings.env), role: 'command' });
  const operations = ownerApiOf(bot);
  const socket = await serveOwner(settings.dataDir, operations);
  return {
    operations,
    services: operations.services,
    async close() {
      // Other commands may have started runs here. Those come to rest first, and their commands then take over.
      await bot.driver.idle();
      await socket.close();
      await bot.driver.idle();
      await bot.close();
    },
  };
}
