import { createHash } from 'node:crypto';
import satisfies from 'semver/functions/satisfies.js';
import type { Registry, Skill } from './registry.ts';

export interface Canary {
  version: string;
  /** The percentage of runs that it takes. */
  share: number;
  /** The run that started it, and that run's requester. */
  run: string;
  by: string;
  /** Why it was found to be worse. From then on it takes no new runs. */
  fault?: string;
}

/** Which installed versions of a skill take its runs. */
export interface Rollout {
  /** The version in the plain folder at the time. Installing another one there ends the rollout. */
  base: string;
  /** The version that was promoted over it. */
  stable?: string;
  /** The version that a rollback returns to. */
  previous?: string;
  canary?: Canary;
  /** The latest rollback. */
  withdrawn?: { version: string; run: string; reason?: string };
}

type Rollouts = Record<string, Rollout>;

export function rolloutOf(rollouts: Rollouts, registry: Registry, id: string): Rollout {
  const base = registry.resolve(id)?.manifest.version ?? '';
  const rollout = Object.hasOwn(rollouts, id) ? rollouts[id] : undefined;
  return rollout?.base === base ? rollout : { base };
}

export function stableOf({ stable, base }: Rollout): string {
  return stable ?? base;
}

/** The version for `id` or `id@range`: the canary for its share of runs, else the stable one, where they fit. */
export function chooseVersion(rollouts: Rollouts, registry: Registry, spec: string, run: string): Skill | undefined {
  const [id = ''] = spec.split('@');
  const { canary, stable } = rolloutOf(rollouts, registry, id);
  const isDrawn = canary && !canary.fault && percentileOf(run, canary.run) < canary.share;
  const preferred = [isDrawn && canary.version, stable].flatMap((version) =>
    version ? (registry.resolve(`${id}@${version}`) ?? []) : [],
  );
  return preferred.find((skill) => skill.lacks.length === 0 && fits(skill, spec)) ?? registry.resolve(spec);
}

export function fits({ manifest }: Skill, spec: string): boolean {
  const [id, range] = spec.split('@');
  return manifest.id === id && (range === undefined || satisfies(manifest.version, range));
}

function percentileOf(run: string, canaryRun: string): number {
  return (createHash('sha256').update(run).update(canaryRun).digest().readUInt32BE() / 2 ** 32) * 100;
}
