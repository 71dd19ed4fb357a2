import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../../support/cli.ts';
import { loadShippedSkills } from '../../support/shipped-skills.ts';

const own = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

test("the optional peers are exactly CDK and the shipped skills' libraries, at the ranges that are tested", async () => {
  const { skills } = await loadShippedSkills();
  const libraries = skills.flatMap(({ manifest }) => manifest.packages).filter((name) => !own.dependencies[name]);
  const peers = ['aws-cdk-lib', 'constructs', ...libraries];
  expect(own.peerDependencies).toEqual(Object.fromEntries(peers.map((name) => [name, own.devDependencies[name]])));
  expect(own.peerDependenciesMeta).toEqual(Object.fromEntries(peers.map((name) => [name, { optional: true }])));
});
