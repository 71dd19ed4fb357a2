import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Registry } from '../../../bot/catalog/registry/registry.ts';
import { loadTemplates, templateWarnings } from '../../../bot/catalog/templates/load-templates.ts';
import { packageRoot } from '../../../bot/package-root.ts';
import { registry, skill, source } from './fixture.ts';

const calling = (id: string, name: string) => source(`steps: [{ name: a, skill: ${id} }]`, name);
const withRelease = new Registry([
  ...registry.skills,
  skill('dev.workflow_run', {}, { lacks: ['the secret GITHUB_TOKEN'] }),
  skill('web.http_request'),
]);

function folderWith(files: Record<string, string>) {
  const dir = mkdtempSync(join(tmpdir(), 'templates-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(join(dir, 'templates'), { recursive: true });
    writeFileSync(join(dir, 'templates', name), text);
  }
  return dir;
}

test('broken templates do not take the others down', async () => {
  const dir = folderWith({
    'a.yaml': calling('any.thing', 'good'),
    'b.yaml': calling('any.thing', 'good'),
    'empty.yaml': '',
    'loop.yaml': source('steps: [{ name: a, skill: any.thing, input: &i { x: *i } }]', 'loop'),
    'notes.txt': 'not a template',
    'typo.yaml': calling('any.thin', 'typo'),
    'windows.yml': `\ufeff${calling('any.thing', 'windows').replaceAll('\n', '\r\n')}`,
  });
  const { templates, problems } = await loadTemplates({ dir, registry });
  expect(templates.map(({ name }) => name)).toEqual(['good', 'windows']);
  expect([...new Set(problems.map(({ file }) => basename(file)))]).toEqual([
    'b.yaml',
    'empty.yaml',
    'loop.yaml',
    'typo.yaml',
  ]);
});

test('a shipped template is left out without its skills, and listed as off when they are off', async () => {
  for (const dir of [folderWith({}), packageRoot()]) {
    const { templates, problems } = await loadTemplates({ dir, registry: withRelease });
    expect(templates).toMatchObject([{ name: 'release', lacks: ['the secret GITHUB_TOKEN'] }]);
    expect(problems).toEqual([]);
  }
  expect((await loadTemplates({ dir: packageRoot(), registry: withRelease, builtins: [] })).templates).toEqual([]);
});

test("a user's template replaces the shipped one of its name, even while it is broken", async () => {
  const load = (text: string) => loadTemplates({ dir: folderWith({ 'mine.yaml': text }), registry: withRelease });
  expect((await load(calling('any.thing', 'release'))).templates).toMatchObject([
    { name: 'release', steps: [{ name: 'a' }] },
  ]);
  expect(await load(calling('any.thin', 'release'))).toMatchObject({ templates: [], problems: [{ line: 3 }] });
});

test('a deprecated skill is warned of once, even as a fallback', async () => {
  const steps =
    'steps: [{ name: a, skill: any.thing, fallback: { skill: old.api } }, { name: b, skill: any.thing, fallback: { skill: old.api@^1 } }]';
  const dir = folderWith({ 'sample.yaml': source(steps), 'fine.yaml': calling('any.thing', 'fine') });
  const { templates } = await loadTemplates({ dir, registry });
  expect(templateWarnings(templates, registry)).toEqual([
    {
      file: join(dir, 'templates', 'sample.yaml'),
      message: 'sample uses old.api@1.0.0, which is deprecated: Use any.thing.',
    },
  ]);
});
