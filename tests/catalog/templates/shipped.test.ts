import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeProblem, Registry } from '../../../bot/catalog/registry/registry.ts';
import { compileTemplate } from '../../../bot/catalog/templates/compile-template.ts';
import { loadTemplates, SHIPPED_TEMPLATES } from '../../../bot/catalog/templates/load-templates.ts';
import { readTemplateFile } from '../../../bot/catalog/templates/read-file.ts';
import { builtinSkills, standInsBeside } from '../../../bot/homes/builtins.ts';
import { packageRoot } from '../../../bot/package-root.ts';
import { loadShippedSkills } from '../../support/shipped-skills.ts';

const { skills } = await loadShippedSkills();
const registry = new Registry([...skills, ...builtinSkills({ workspace: false, model: false })]);
const withStandIns = new Registry([...registry.skills, ...standInsBeside(skills, { workspace: false, model: false })]);

test('every shipped template fits the shipped skills, and five are on with no account or model', async () => {
  const { templates, problems } = await loadTemplates({ dir: import.meta.dirname, registry, withStandIns });
  expect(problems).toEqual([]);
  expect(templates.map(({ name }) => name)).toEqual(SHIPPED_TEMPLATES);
  const on = templates.filter(({ lacks }) => lacks.length === 0).map(({ name }) => name);
  expect(on).toEqual(['answer_from_docs', 'competitor_report', 'data_analysis_report', 'recurring', 'weekly_report']);
});

test("the manual's example loads, and a slip in it gives the problem that the manual shows", () => {
  const manual = readFileSync(join(packageRoot(), 'docs', 'templates.md'), 'utf8');
  const example = /```yaml\n(.*?)```/s.exec(manual)?.[1] ?? '';
  expect(compileTemplate(readTemplateFile('', example), registry, String)?.name).toBe('page_digest');

  const slipped = readTemplateFile('templates/page_digest.yaml', example.replace('path:', 'pth:'));
  compileTemplate(slipped, registry, String);
  expect(slipped.problems).toHaveLength(1);
  expect(manual).toContain(slipped.problems.map(describeProblem)[0]);
});
