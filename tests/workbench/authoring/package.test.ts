import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageNameOf } from '../../../bot/catalog/compile/packages.ts';
import { readSettings } from '../../../bot/homes/local/settings.ts';
import { RUNTIME_PACKAGES } from '../../../bot/planner/embeddings/choose-embedder.ts';
import { lackingPackages } from '../../../bot/workbench/authoring/install.ts';
import { root } from '../../support/cli.ts';
import { loadShippedSkills } from '../../support/shipped-skills.ts';
import { userFolder } from '../../support/skill-folder.ts';

const own = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

test("the optional peers are exactly CDK, the embedding runtime and the shipped skills' libraries, at the ranges that are tested", async () => {
  const { skills } = await loadShippedSkills();
  const libraries = skills.flatMap(({ manifest }) => manifest.packages).filter((name) => !own.dependencies[name]);
  const peers = ['aws-cdk-lib', 'constructs', ...RUNTIME_PACKAGES, ...libraries];
  expect(own.peerDependencies).toEqual(Object.fromEntries(peers.map((name) => [name, own.devDependencies[name]])));
  expect(own.peerDependenciesMeta).toEqual(Object.fromEntries(peers.map((name) => [name, { optional: true }])));
});

test('an installed bot imports only its dependencies, but where an optional part is used', () => {
  const OPTIONAL = /^workbench\/playground\/page\/|^planner\/embeddings\/encoder\/|^skill-api\/sql\//;
  const files = readdirSync(join(root, 'bot'), { recursive: true }).map(String);
  const strays = files
    .filter((file) => file.endsWith('.ts') && !OPTIONAL.test(file))
    .flatMap((file) => {
      const imports = readFileSync(join(root, 'bot', file), 'utf8').matchAll(
        /^import (?!type )[^;]*?'([^.][^']*)';$/gm,
      );
      const names = [...imports].map(([, name]) => name).filter((name) => !isBuiltin(name));
      return names.filter((name) => !own.dependencies[packageNameOf(name)]).map((name) => `${file}: ${name}`);
    });
  expect(strays).toEqual([]);
});

test('install asks for what the chosen skills and extras lack, each at its tested range', async () => {
  const lacking = (yaml: string, extras = {}) => {
    const { dir } = userFolder({ 'package.json': '{}', 'skillhand.yaml': yaml });
    return lackingPackages(readSettings({ SKILLHAND_DIR: dir, SKILLHAND_CACHE_DIR: join(dir, 'cache') }), extras);
  };
  const specs = (names: string[]) => names.map((name) => `${name}@${own.devDependencies[name]}`);
  const cdk = specs(['aws-cdk', 'aws-cdk-lib', 'constructs']);
  expect(await lacking('skills: [db.db_query]')).toEqual({ dependencies: specs(['pg']), devDependencies: [] });
  expect(await lacking('skills: []', { aws: true })).toEqual({
    dependencies: specs(RUNTIME_PACKAGES),
    devDependencies: cdk,
  });
  const lexical = 'skills: []\naws: { bot_env: { SKILLHAND_EMBEDDINGS: "off" } }';
  expect(await lacking(lexical, { aws: true })).toEqual({ dependencies: [], devDependencies: cdk });
  await expect(lackingPackages(readSettings({ SKILLHAND_DIR: userFolder().dir }), {})).rejects.toThrow(
    'skillhand init',
  );
});
