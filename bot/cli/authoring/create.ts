import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { readSettings } from '../../homes/local/settings.ts';
import { packageRoot } from '../../package-root.ts';
import { type Extras, lackingPackages } from '../../workbench/authoring/install.ts';
import { newRepository } from '../../workbench/authoring/new-repository.ts';
import { newSkill } from '../../workbench/authoring/new-skill.ts';
import { npm } from '../../workbench/authoring/npm.ts';
import { columns, EXIT, print, tell } from '../output.ts';

const NPM_INSTALL = ['install', '--no-audit', '--no-fund'];

export async function init(given: string, { install, bare }: { install: boolean; bare?: boolean }): Promise<number> {
  const dir = resolve(given);
  await newRepository(dir, { bare });
  if (install) {
    tell(`Made ${dir}. Installing its packages...`);
    if (!npm(NPM_INSTALL, dir)) {
      tell(`npm failed, for the reason above. The files are in place: run \`npm install\` in ${dir} to finish.`);
      return EXIT.failed;
    }
  }
  const steps = [
    ...(install ? [] : [['  npm install', 'install its packages']]),
    ['  npm start', 'open the playground'],
    ['  npx skillhand skill new team.lookup', 'write a skill'],
    ['  npm test', 'check and test the skills'],
    ['  npx skillhand install --embeddings', 'route and search by meaning, with a model on this machine'],
    ['  npx skillhand install --aws', 'add CDK, for npx cdk deploy'],
  ];
  print(`Your bot is in ${dir}. From there:\n${columns(steps)}`);
  return EXIT.ok;
}

export async function installPackages(extras: Extras): Promise<number> {
  const settings = readSettings(process.env);
  const { dependencies, devDependencies } = await lackingPackages(settings, extras);
  for (const [flag, specs] of Object.entries({ '--save': dependencies, '--save-dev': devDependencies })) {
    if (specs.length === 0) continue;
    tell(`Installing ${specs.join(', ')}...`);
    if (!npm([...NPM_INSTALL, flag, ...specs], settings.dir)) {
      tell('npm failed, for the reason above. Mend that, and run this again.');
      return EXIT.failed;
    }
  }
  const isChanged = dependencies.length + devDependencies.length > 0;
  print(isChanged ? 'Installed. Commit package.json and its lock file, and restart the bot.' : 'Nothing is lacking.');
  return EXIT.ok;
}

export async function createSkill(id: string, { python }: { python?: boolean }): Promise<number> {
  const { dir } = readSettings(process.env);
  const { folder, files, example } = newSkill(dir, id, python ? 'python' : 'typescript');
  print(`Made ${id} in ${relative('.', folder)}: ${files.join(', ')}.`);
  if (dir !== packageRoot() && existsSync(join(packageRoot(), relative(dir, folder)))) {
    print('It replaces the shipped skill with that id.');
  }
  print(`Try it:\n  ${dir === packageRoot() ? 'npm run -s cli --' : 'npx skillhand'} ask "${example}"`);
  return EXIT.ok;
}
