/**
 * Lambda for one machine:
 *
 *   invoker -> Lambda client -> invoke endpoint (in process) -> pool -> skill process, over the Runtime API
 */

import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { LambdaClient } from '@aws-sdk/client-lambda';
import type { Logger } from 'pino';
import type { Manifest } from '../../../catalog/registry/manifest.ts';
import { functionsOf, type Skill } from '../../../catalog/registry/registry.ts';
import type { ProcessSkill } from '../../../catalog/registry/source.ts';
import { type SkillFunctions, STAYS_WARM_MS, skillFunctions } from '../../../engine/invoke/warming.ts';
import { keyedHash } from '../../../store/journal/chain.ts';
import { prepareDataFolder } from '../data-folder.ts';
import { inProcessClientOptions } from '../in-process-client.ts';
import { settingsFor, type Variables } from './environment.ts';
import { serveInvoke } from './invoke-endpoint.ts';
import { Pool } from './pool.ts';
import { Watchdog } from './watchdog.ts';

export const POOL_SIZE = 20;

export interface RunnerOptions {
  /** A data folder that this process owns. */
  dataDir: string;
  settings: Variables;
  log: Logger;
  /** The most processes of one skill that declares no concurrency. Default: 20. */
  poolSize?: number;
  /** How long an unused process stays warm. Default: five minutes. */
  idleMs?: number;
}

export interface Runner extends SkillFunctions {
  /** Stops the processes of every other version, and those whose own settings have changed, once their calls have finished. */
  retire(live: Skill[]): void;
  /** Stops every process at once. Calls in flight are lost, and those that wait are not started. */
  close(): Promise<void>;
}

export async function startRunner(options: RunnerOptions): Promise<Runner> {
  const { dataDir, settings, log, poolSize = POOL_SIZE, idleMs = STAYS_WARM_MS } = options;
  const homes = join(await prepareDataFolder(dataDir), 'skill-homes');
  await rm(homes, { recursive: true, force: true });
  await mkdir(homes);

  const watchdog = new Watchdog(log);
  const pools = new Map<string, Pool>();
  const salt = randomUUID();
  let isClosed = false;
  // A process keeps the variables that it started with, so new values for those make a new function.
  let editions = new WeakMap<Manifest, string>();
  function functionName({ manifest, source }: ProcessSkill): string {
    const edition = editions.get(manifest) ?? keyedHash(salt, settingsFor(manifest, settings)).slice(0, 16);
    editions.set(manifest, edition);
    return `${manifest.id}@${manifest.version}@${source.digest}@${edition}`;
  }

  function deploy(skill: ProcessSkill): string {
    const { manifest, source } = skill;
    const name = functionName(skill);
    const size = manifest.concurrency ?? poolSize;
    if (!pools.has(name)) pools.set(name, new Pool({ manifest, source, settings, homes, log, watchdog, size, idleMs }));
    return name;
  }

  const poolOf = (name: string): Pool | undefined => (isClosed ? undefined : pools.get(name));
  const client = new LambdaClient(inProcessClientOptions((request) => serveInvoke(request, poolOf)));
  return {
    ...skillFunctions(client, deploy),
    retire(live) {
      editions = new WeakMap();
      const liveNames = new Set(functionsOf(live).map(functionName));
      for (const [name, pool] of pools) pool.setRetired(!liveNames.has(name));
    },
    async close() {
      isClosed = true;
      await Promise.all([...pools.values()].map((pool) => pool.close()));
      await watchdog.close();
    },
  };
}
