import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { attach, startTestBot } from 'skillhand/testing';
import { expect, onTestFinished, test } from 'vitest';
import { UsageError } from '../../../bot/errors.ts';
import { newRepository } from '../../../bot/workbench/authoring/new-repository.ts';
import { newSkill } from '../../../bot/workbench/authoring/new-skill.ts';
import { readScaffold } from '../../../bot/workbench/authoring/scaffold.ts';
import { firstLock, TESTED_LOCK } from '../../../bot/workbench/authoring/tested-lock.ts';
import { readCases } from '../../../bot/workbench/eval/cases.ts';
import { userFolder } from '../../support/skill-folder.ts';

const repository = () => userFolder(Object.fromEntries(readScaffold('repository', { SKILLS: 'data.data_chart' })));

test('with no edit and no model, new skills answer their own examples beside those of a new repository', async () => {
  const { dir } = repository();
  const made = ['billing.look_up', 'sales.look_up'].map((id) => ({ id, ...newSkill(dir, id, 'typescript') }));
  const bot = await startTestBot({ dir });
  onTestFinished(bot.close);
  expect(bot.local.engine.catalog().problems).toEqual([]);

  for (const { id, example, folder } of made) {
    expect((await bot.chat(example)).reply).toContain(`${id} got: hello`);
    expect(await readCases(join(folder, 'evals.jsonl'), new Set([id]), id)).toHaveLength(2);
  }
  expect((await bot.run('welcome', { names: ['A', 'B'] })).reply).toContain('Hello, A! Hello, B!');

  const { files } = await bot.run('data.data_chart', { table: attach('t.csv', 'a,b\nx,1\ny,2\n'), x: 'a', y: 'b' });
  expect(files.map(({ bytes }) => bytes.toString('latin1', 1, 4))).toContain('PNG');
  await expect(bot.run('team.gret')).rejects.toThrow('team.greet');
  await expect(bot.run('team.greet')).rejects.toThrow('name');
});

test('a new Python skill loads, and names a schema in the installed package', async () => {
  const { dir, load } = userFolder();
  const { folder } = newSkill(dir, 'oncall.lookup', 'python');
  expect(await load()).toMatchObject({ problems: [], skills: [{ manifest: { id: 'oncall.lookup' } }] });
  expect(readFileSync(join(folder, 'skill.yaml'), 'utf8')).toContain(
    '$schema=../../../node_modules/skillhand/schemas/skill.schema.json\n',
  );
});

test.each(['lookup', 'Team.lookup', 'a.b.c', '../x.y', 'a.my-skill', ''])('the id "%s" is refused', (id) => {
  const { dir } = userFolder();
  expect(() => newSkill(dir, id, 'typescript')).toThrow('Write domain.name');
  expect(readdirSync(dir)).toEqual([]);
});

test('a skill that exists is left alone, in whichever language', () => {
  const { dir } = userFolder({ 'skills/a/b/skill.yaml': 'mine' });
  expect(() => newSkill(dir, 'a.b', 'typescript')).toThrow('already exists');
  expect(readdirSync(join(dir, 'skills/a/b'))).toEqual(['skill.yaml']);
});

test('init names the files that are in its way, and writes nothing', async () => {
  const { dir } = userFolder({ 'package.json': 'mine', '.gitignore': 'mine' });
  await expect(newRepository(dir)).rejects.toThrow('.gitignore, package.json. Nothing was written.');
  await expect(newRepository(join(dir, 'package.json'))).rejects.toThrow(UsageError);
  expect(readdirSync(dir).sort()).toEqual(['.gitignore', 'package.json']);
  expect(readFileSync(join(dir, 'package.json'), 'utf8')).toBe('mine');
});

test("a repository's first lock file has no library that it did not ask for", () => {
  const keys = ['', 'node_modules/pg', 'node_modules/pg/node_modules/x', 'node_modules/pg-types'];
  const packages = Object.fromEntries(keys.map((key) => [key, { version: '1.0.0' }]));
  const { dir } = userFolder({ [`dist/${TESTED_LOCK}`]: JSON.stringify({ packages }) });
  expect(firstLock(dir, ['pg']).packages).toEqual({ '': {}, 'node_modules/pg-types': { version: '1.0.0' } });
});
