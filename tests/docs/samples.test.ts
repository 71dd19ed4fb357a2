import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { configSchema } from '../../bot/catalog/config/config.ts';
import { Registry } from '../../bot/catalog/registry/registry.ts';
import { templateFileSchema } from '../../bot/catalog/templates/file-schema.ts';
import { loadTemplates } from '../../bot/catalog/templates/load-templates.ts';
import { builtinSkills } from '../../bot/homes/builtins.ts';
import { mcpFileSchema, skillFileSchema } from '../../scripts/reference/json-schemas.ts';
import { loadShippedSkills } from '../support/shipped-skills.ts';
import { userFolder } from '../support/skill-folder.ts';
import { filesOf, pages, samplesOf } from './pages.ts';

const countIn = (files: object, pattern: RegExp) => Object.keys(files).filter((path) => pattern.test(path)).length;

test('every skill and template in the manual loads as written', async () => {
  const folders = pages.map((page) => {
    const files = Object.fromEntries(Object.entries(filesOf(page)).filter(([path]) => !path.endsWith('.test.ts')));
    return { page, files, ...userFolder(files) };
  });
  const known = [...(await loadShippedSkills()).skills, ...builtinSkills({ workspace: true, model: true })];
  const otherIds = known.map(({ manifest }) => manifest.id);
  for (const { page, files, load } of folders) {
    const { skills, problems } = await load({ otherIds });
    expect.soft(problems, page).toEqual([]);
    expect.soft(skills, page).toHaveLength(countIn(files, /\/(skill\.(ts|yaml)|SKILL\.md)$/));
    known.push(...skills);
  }
  expect(known.map(({ manifest }) => manifest.id)).toContain('text.word_count');

  // A template may use a skill from another page.
  const registry = new Registry(known);
  for (const { page, files, dir } of folders) {
    const { templates, problems } = await loadTemplates({ dir, registry, builtins: [] });
    expect.soft(problems, page).toEqual([]);
    expect.soft(templates, page).toHaveLength(countIn(files, /^templates\//));
  }
});

/** One block may show parts of several files, each under a comment that names it. */
const NEXT_FILE = /\n(?=# \w+\.yaml)/;
const PARTS = [
  configSchema,
  mcpFileSchema,
  templateFileSchema.partial(),
  skillFileSchema.partial(),
  templateFileSchema.shape.steps,
];

test('every other YAML sample is a skillhand.yaml, or a valid part of a skill or template', () => {
  const fragments = pages.flatMap((page) => {
    const whole = Object.values(filesOf(page));
    return samplesOf(page)
      .filter(({ language, text }) => language === 'yaml' && !whole.includes(text))
      .flatMap(({ text }) => text.split(NEXT_FILE).map((part) => ({ page, text: part })));
  });
  expect(fragments).not.toEqual([]);
  for (const { page, text } of fragments) {
    const value = parse(text);
    const isGitHubWorkflow = 'jobs' in value;
    const fits = isGitHubWorkflow || PARTS.some((schema) => schema.safeParse(value).success);
    expect.soft(fits, `${page}:\n${text}\nAs skillhand.yaml: ${configSchema.safeParse(value).error}`).toBe(true);
  }
});
