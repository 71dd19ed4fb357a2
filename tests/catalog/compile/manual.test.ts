import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attach, runSkill } from 'skillhand/testing';
import { expect, test } from 'vitest';
import { declarationSchema } from '../../../bot/skill-api/declaration.ts';
import { userFolder } from '../../support/skill-folder.ts';

const page = readFileSync(new URL('../../../docs/writing-skills.md', import.meta.url), 'utf8');

test("the manual's skills load as written, and the first one counts words", async () => {
  const samples = [...page.matchAll(/^`(skills\/\S+\/skill\.\w+)`.*?```\w+\n(.*?)```/gms)];
  const { dir, load } = userFolder(Object.fromEntries(samples.map(([, path, source]) => [path, source])));
  const { skills, problems } = await load();
  expect(problems).toEqual([]);
  expect(skills.map(({ manifest }) => manifest.id)).toEqual(['oncall.lookup', 'text.word_count']);

  const { default: skill } = await import(join(dir, 'skills/text/word_count/skill.ts'));
  expect((await runSkill(skill, { document: attach('draft.txt', 'one two\nthree') })).data).toEqual({ words: 3 });
});

test('the manual explains every field of a manifest', () => {
  expect(Object.keys(declarationSchema.shape).filter((field) => !page.includes(`\`${field}\``))).toEqual([]);
});
