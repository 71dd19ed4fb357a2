import { readFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bundleSkill } from '../../bot/catalog/compile/bundle.ts';
import { schemaBreaks } from '../../bot/catalog/compile/schema-breaks.ts';
import { describeProblem } from '../../bot/catalog/registry/registry.ts';
import { packageRoot } from '../../bot/package-root.ts';
import { loadShippedSkills } from '../support/shipped-skills.ts';

const { skills, problems } = await loadShippedSkills();
const HAN = /\p{Script=Han}/u;

test('every shipped skill loads, and no live version breaks an earlier one', () => {
  expect([...problems, ...schemaBreaks(skills)].map(describeProblem)).toEqual([]);
  expect(skills.length).toBeGreaterThan(0);
});

describe.each(skills.map((skill) => [skill.manifest.id, skill] as const))('%s', (_id, { manifest, source, lacks }) => {
  test('has examples in English and Chinese, and states its limits', () => {
    expect(manifest.examples.filter((example) => example.trim() === '')).toEqual([]);
    expect(manifest.examples.some((example) => HAN.test(example))).toBe(true);
    expect(manifest.examples.some((example) => !HAN.test(example))).toBe(true);
    expect(manifest.limits).toMatch(/\S/);
  });

  if (source?.kind !== 'typescript') return;

  const bundle = bundleSkill({ file: join(source.folder, 'skill.ts'), outDir: source.folder, packages: 'bare' });

  test('takes encoding if it reads text, and detects none by itself', async () => {
    const { imports, sources } = await bundle;
    const own = sources.filter((path) => path.startsWith(join(packageRoot(), 'skills')));
    const readsText = own.some((path) => /\breadText\(/.test(readFileSync(path, 'utf8')));
    expect('encoding' in (manifest.input.properties ?? {})).toBe(readsText);
    expect(imports.filter((name) => /chardet|iconv/.test(name))).toEqual([]);
  });

  test('declares each package that it imports, and imports no code from another domain', async () => {
    const { imports, sources } = await bundle;
    expect(imports.filter((name) => !manifest.packages.includes(name))).toEqual([]);
    expect(lacks.filter((lack) => lack.includes('skillhand install'))).toEqual([]);
    const shared = [join(source.folder, '..', '_shared'), join(packageRoot(), 'skills', '_shared')];
    const allowed = [source.folder, ...shared, join(packageRoot(), 'bot')];
    expect(sources.filter((path) => !allowed.some((folder) => path.startsWith(folder + sep)))).toEqual([]);
  });
});
