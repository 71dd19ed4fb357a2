import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { readSettings } from '../../homes/local/settings.ts';
import { packageRoot } from '../../package-root.ts';
import { newRepository } from '../../workbench/authoring/new-repository.ts';
import { newSkill } from '../../workbench/authoring/new-skill.ts';
import { npm } from '../../workbench/authoring/npm.ts';
import { columns, EXIT, print, tell } from '../output.ts';

export async function init(given: string, { install }: { install: boolean }): Promise<number> {
  const dir = resolve(given);
  await newRepository(dir);
  if (install) {
    tell(`Made ${dir}. Installing its packages...`);
    if (!npm(['install', '--no-audit', '--no-fund'], dir)) {
      tell(`npm failed, for the reason above. The files are in place: run \`npm install\` in ${dir} to finish.`);
      return EXIT.failed;
    }
  }
  const steps = [
    ...(install ? [] : [['  npm install', 'install its packages']]),
    ['  npm start', 'open the playground'],
    ['  npx skillhand skill new team.lookup', 'write a skill'],
    ['  npm test', 'check and test the skills'],
    ['  npx cdk synth', 'see what would be deployed to AWS'],
  ];
  print(`Your bot is in ${dir}. From there:\n${columns(steps)}`);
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
