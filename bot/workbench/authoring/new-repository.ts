import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { loadSkills } from '../../catalog/compile/index.ts';
import { ownPackage } from '../../catalog/compile/own-package.ts';
import { UsageError } from '../../errors.ts';
import { npm } from './npm.ts';
import { readScaffold, refuseToOverwrite, writeNew } from './scaffold.ts';
import { stagePackage } from './stage-package.ts';
import { firstLock } from './tested-lock.ts';

const FIRST_SKILLS = ['data.data_stats', 'data.data_chart'];
const TOOLS = ['@types/node', 'tsx', 'typescript', 'vitest'];

/** Writes a team's own repository, which depends on a tarball of the running Skillhand. It installs nothing. */
export async function newRepository(dir: string, { bare }: { bare?: boolean } = {}): Promise<void> {
  const skills = bare ? [] : FIRST_SKILLS;
  const { version, peerDependencies } = ownPackage();
  const tarball = `skillhand-${version}.tgz`;
  const vendored = `vendor/${tarball}`;
  const files = readScaffold('repository', { SKILLS: skills.join('\n  - ') });
  if (bare) files.set('skillhand.yaml', String(files.get('skillhand.yaml')).replace('\n  - \n', ' []\n'));
  refuseToOverwrite(dir, [...files.keys(), 'package.json', 'package-lock.json', vendored]);

  const scratch = mkdtempSync(join(tmpdir(), 'skillhand-init-'));
  try {
    const stage = join(scratch, 'package');
    stagePackage(stage);
    if (!npm(['pack', '--pack-destination', '.'], stage)) {
      throw new UsageError('npm could not pack Skillhand, for the reason above. Nothing was written.');
    }
    const libraries = await librariesOf(skills, scratch);
    const unwanted = Object.keys(peerDependencies).filter((name) => !libraries.includes(name));
    files.set('package.json', json(packageJson(packageName(dir), vendored, libraries)));
    files.set('package-lock.json', json(firstLock(stage, unwanted)));
    files.set(vendored, readFileSync(join(stage, tarball)));
    writeNew(dir, files);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function librariesOf(builtins: string[], scratch: string): Promise<string[]> {
  const cacheDir = join(scratch, 'cache');
  const { skills } = await loadSkills({ dir: scratch, builtins, settings: {}, cacheDir });
  return skills.flatMap(({ manifest }) => manifest.packages);
}

function packageJson(name: string, vendored: string, libraries: string[]): object {
  const { engines, peerDependencies, devDependencies } = ownPackage();
  const pick = (ranges: Record<string, string>, names: string[]): object =>
    Object.fromEntries(Object.entries(ranges).filter(([each]) => names.includes(each)));
  return {
    name,
    private: true,
    type: 'module',
    engines,
    scripts: { start: 'skillhand dev', test: 'skillhand skill check && vitest run', types: 'tsc' },
    dependencies: { skillhand: `file:${vendored}`, ...pick(peerDependencies, libraries) },
    devDependencies: pick(devDependencies, TOOLS),
  };
}

/** The folder's name, as far as npm allows it and it cannot be taken for the dependency. */
function packageName(dir: string): string {
  const name = basename(dir)
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join('-');
  return name && name !== 'skillhand' ? name : 'team-bot';
}

function json(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
