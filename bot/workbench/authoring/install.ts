import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadSkills } from '../../catalog/compile/index.ts';
import { ownPackage } from '../../catalog/compile/own-package.ts';
import { isInstalled } from '../../catalog/compile/packages.ts';
import { loadConfig } from '../../catalog/config/load-config.ts';
import { UsageError } from '../../errors.ts';
import type { Settings } from '../../homes/local/settings.ts';
import { RUNTIME_PACKAGES } from '../../planner/embeddings/choose-embedder.ts';

/** The parts of Skillhand that a bot has only if it asks. */
export interface Extras {
  embeddings?: boolean;
  aws?: boolean;
}

/** Each as `npm install` takes it. */
export interface Lacking {
  dependencies: string[];
  devDependencies: string[];
}

const CDK_PACKAGES = ['aws-cdk', 'aws-cdk-lib', 'constructs'];

/** What a bot's repository lacks for the skills that are on, and for the extras. */
export async function lackingPackages({ dir, cacheDir, env }: Settings, extras: Extras): Promise<Lacking> {
  const listed = listedPackages(dir);
  const config = loadConfig(dir);
  const { peerDependencies: peers, devDependencies: tested } = ownPackage();
  const { skills, absentPackages } = await loadSkills({ dir, cacheDir, builtins: config.skills, settings: {} });
  const embedsOnAws = extras.aws && (config.aws?.bot_env?.SKILLHAND_EMBEDDINGS ?? 'local') === 'local';
  const embeds = extras.embeddings || embedsOnAws || env.SKILLHAND_EMBEDDINGS === 'local';
  const libraries = skills.flatMap(({ manifest }) => manifest.packages).filter((name) => name in peers);

  // One that is here only because another package needs it could leave with that package, or with `--omit=dev`.
  const lacks = (name: string): boolean => !(name in listed && isInstalled(name, dir));
  // The latest release of a library may not work with Skillhand, so it is asked for by its tested range.
  const specOf = (name: string): string => `${name}@${listed[name] ?? tested[name] ?? 'latest'}`;
  const specs = (names: string[]): string[] => [...new Set(names)].filter(lacks).sort().map(specOf);
  return {
    dependencies: specs([...libraries, ...absentPackages, ...(embeds ? RUNTIME_PACKAGES : [])]),
    devDependencies: specs(extras.aws ? CDK_PACKAGES : []),
  };
}

function listedPackages(dir: string): Record<string, string> {
  const file = join(dir, 'package.json');
  try {
    const { dependencies, devDependencies } = JSON.parse(readFileSync(file, 'utf8'));
    return { ...devDependencies, ...dependencies };
  } catch {
    const fault = existsSync(file) ? 'is not valid JSON' : 'does not exist';
    throw new UsageError(`${file} ${fault}. Run this in the bot's repository, which \`skillhand init\` makes.`);
  }
}
