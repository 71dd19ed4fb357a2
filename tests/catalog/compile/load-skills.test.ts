import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { existsSync, readFileSync, utimesSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { keepWorking } from '../../../bot/catalog/compile/keep-working.ts';
import { skillSource, skillYaml, userFolder } from '../../support/skill-folder.ts';
import { startSkillProcess } from '../../support/skill-process.ts';

const labels = ({ skills }) =>
  skills.map(({ manifest, isDefault }) => `${manifest.id}@${manifest.version} ${isDefault}`);

test('a skill runs on plain Node with its assets and packages, survives a crash, and ends with the API', async () => {
  const { load } = userFolder({
    'node_modules/shout/package.json': '{ "exports": { "module": "./wrong.js", "import": "./index.mjs" } }',
    'node_modules/shout/index.mjs': 'export default (text) => text.toUpperCase();',
    'skills/team/_shared/word.txt': 'hello',
    'skills/team/_shared/word.ts': `import { readFileSync } from 'node:fs';
      import shout from 'shout';
      export const word: string = shout(readFileSync(new URL('./word.txt', import.meta.url), 'utf8'));`,
    'skills/team/greet/skill.ts': skillSource(
      `input: zod.object({ fail: zod.enum(['crash', 'refuse']).optional() }),
      async run({ fail }) {
        if (fail) throw fail === 'crash' ? new TypeError('Boom') : new SkillError(404, 'Nobody.');
        return { message: (await import('../_shared/word.ts')).word, data: {} };
      },`,
      "import { SkillError } from 'skillhand'; import { z as zod } from 'zod';",
    ),
  });
  const { skills, problems } = await load();
  expect(problems).toEqual([]);
  expect(skills[0].source.command).toEqual([process.execPath, expect.stringMatching(/main\.mjs$/)]);

  const child = await startSkillProcess(skills[0]);
  onTestFinished(child.stop);
  const crash = { outcome: 'error', body: { errorType: 'TypeError', errorMessage: 'Boom' } };
  expect(await child.invoke({ input: { fail: 'crash' } })).toEqual(crash);
  expect((await child.invoke({ input: { fail: 'refuse' } })).body.code).toBe(404);
  expect(await child.invoke({})).toEqual({ outcome: 'response', body: { code: 200, message: 'HELLO', data: {} } });
  child.closeApi();
  expect(await child.exited).toEqual([0, null]);
});

test('compiling leaves no process running, and cuts off no other compilation', async () => {
  const started: ChildProcess[] = [];
  const note = (message) => started.push(message.process);
  subscribe('child_process', note);
  onTestFinished(() => void unsubscribe('child_process', note));
  const folders = [1, 2].map(() => userFolder({ 'skills/team/greet/skill.ts': skillSource() }));
  for (const { skills } of await Promise.all(folders.map(({ load }) => load()))) expect(skills).toHaveLength(1);
  expect(started.map(({ spawnfile }) => spawnfile).join()).toContain('esbuild');
  const running = () => started.filter(({ exitCode, signalCode }) => exitCode === null && signalCode === null);
  await vi.waitFor(() => expect(running()).toHaveLength(0), 10_000);
});

test('skill.yaml and skill.ts compile to the same manifest', async () => {
  const { load } = userFolder({
    'skills/a/greet/skill.ts': skillSource(
      "input: z.object({ tables: z.array(file('A table.', ['csv'])), top: z.int().optional() }), output: z.any(),",
    ),
    'skills/b/greet/skill.yaml': skillYaml()
      .replace('output: { type: object }', 'output: {}')
      .replace(
        'input: { type: object }',
        `input: { type: object, required: [tables], properties: { top: { type: integer },
          tables: { type: array, items: { type: file, description: A table., accept: [csv] } } } }`,
      ),
  });
  const [typescript, program] = (await load()).skills;
  expect({ ...program.manifest, id: 'a.greet', domain: 'a' }).toEqual(typescript.manifest);
  expect(program.source).toMatchObject({ kind: 'process', runtime: 'program', command: ['python3', 'handler.py'] });
});

test('each broken skill is named with its file, line, field and fix, and the others load', async () => {
  const cases = [
    ['syntax/skill.ts', skillSource('version: ,'), 9, undefined, 'Unexpected'],
    ['field/skill.ts', skillSource('timeout_ms: -1,'), 9, 'timeout_ms', 'Too small'],
    ['no_undo/skill.ts', skillSource("effect: 'reversible',"), 9, 'effect', 'no undo'],
    ['date/skill.ts', skillSource('input: z.object({ day: z.date() }),'), 9, 'input', 'z.iso.date()'],
    ['throws/skill.ts', skillSource('', "throw new Error('Boom', import.meta);"), 2, undefined, 'Boom'],
    ['exits/skill.ts', skillSource('', 'process.exit(3);'), undefined, undefined, 'exit code 3'],
    ['absent/skill.ts', skillSource('', "import 'not-here';"), undefined, undefined, 'npm install not-here'],
    ['no_export/skill.ts', 'export const skill = 1;', undefined, undefined, 'export default'],
    ['yaml/skill.yaml', skillYaml('effect: none'), 7, undefined, 'unique'],
    ['nested/skill.yaml', skillYaml('uses:\n  network: wifi'), 8, 'uses.network', 'internet'],
    ['both/skill.yaml', skillYaml(), undefined, undefined, 'not both'],
    ['fallback/skill.yaml', skillYaml('fallback: t.gone'), 7, 'fallback', 'no skill t.gone'],
    ['good@2.0.0/skill.yaml', skillYaml('', '2.0.1'), 1, 'version', 'good@2.0.1'],
    ['good@1.0.0/skill.yaml', skillYaml(), 1, 'version', 'also the version'],
  ];
  const { dir, load } = userFolder({
    ...Object.fromEntries(cases.map(([path, source]) => [`skills/t/${path}`, source])),
    'skills/t/both/skill.ts': skillSource(),
    'skills/t/good/skill.ts': skillSource("fallback: 't.syntax',"),
    'skills/t/good@0.9.0/skill.yaml': skillYaml('', '0.9.0'),
    'skills/t/lone@1.0.0/skill.yaml': skillYaml(),
    'skills/t/_draft/skill.ts': 'not code',
  });
  const loaded = await load();
  expect(labels(loaded)).toEqual(['t.good@1.0.0 true', 't.good@0.9.0 false', 't.lone@1.0.0 true']);
  const found = loaded.problems.map(({ file, line, field, message }) => [
    relative(join(dir, 'skills/t'), file),
    [line, field, message],
  ]);
  const expected = cases.map(([path, , line, field, fix]) => [path, [line, field, expect.stringContaining(fix)]]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(expected));
});

test('a skill that never finishes loading is stopped', async () => {
  const { load } = userFolder({ 'skills/t/hang/skill.ts': skillSource('', 'for (;;);') });
  expect((await load({ importTimeoutMs: 200 })).problems[0].message).toContain('took over 0.2 s');
});

test('skill code is loaded once, elsewhere and without secrets, until a file that it uses changes', async () => {
  vi.stubEnv('TEAM_TOKEN', 'secret');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { dir, load, write } = userFolder({
    'shared.ts': "export const description = 'Old.';",
    'skills/t/greet/skill.ts': skillSource(
      'description,',
      `import { appendFileSync } from 'node:fs'; import { description } from '../../../shared.ts';
      appendFileSync(new URL('../../../loads', import.meta.url), \`\${process.ppid} \${process.env.TEAM_TOKEN};\`);`,
    ),
  });
  const first = await load({ settings: { TEAM_TOKEN: 'secret' } });
  expect(await load()).toEqual(first);
  expect(readFileSync(join(dir, 'loads'), 'utf8')).toBe(`${process.pid} undefined;`);

  write({ 'shared.ts': "export const description = 'New.';" });
  const [edited] = (await load()).skills;
  expect(edited.manifest.description).toBe('New.');
  expect(edited.source.digest).not.toBe(first.skills[0].source.digest);
});

test('a skill lists while it lacks settings and packages, and comes on once it has them', async () => {
  const { load, write } = userFolder({
    'skills/t/page/skill.ts': skillSource(
      "uses: { secrets: ['TOKEN'], network: 'internet' }, packages: ['pager'], run: () => import('pager'),",
    ),
    'skills/t/url/skill.yaml': skillYaml('requires: [URL]'),
  });
  const lacks = async (settings) => (await load({ settings })).skills.map((skill) => skill.lacks);
  expect(await lacks({ TOKEN: '' })).toEqual([
    ['the secret TOKEN', 'the package pager (npx skillhand install)'],
    ['the setting URL'],
  ]);
  write({
    'node_modules/pager/package.json': '{}',
    'node_modules/pager/index.js': "exports.message = 'Paged.'; exports.data = {};",
  });
  expect(await lacks({ TOKEN: 't', URL: 'u' })).toEqual([[], []]);
  const child = await startSkillProcess((await load()).skills[0]);
  onTestFinished(child.stop);
  expect((await child.invoke({})).body.message).toBe('Paged.');
});

test("builtins choose among shipped skills, and the user's skill wins on the same id", async () => {
  const { load } = userFolder({ 'skills/files/file_read/skill.yaml': skillYaml('', '9.0.0') });
  const { skills, problems } = await load({ builtins: ['files.file_read', 'images.*', 'nothing.*'] });
  expect(skills.map(({ manifest, source }) => `${manifest.id} ${source.runtime}`)).toEqual([
    'files.file_read program',
    'images.image_batch_process typescript',
  ]);
  expect(problems).toEqual([expect.objectContaining({ field: 'skills', message: expect.stringMatching('nothing') })]);
});

test('a broken edit to shared code keeps the old version, and a removed skill goes', async () => {
  const { load, write } = userFolder({
    'skills/t/_shared/a.ts': '',
    'skills/t/greet/skill.ts': skillSource('', "import '../_shared/a.ts';"),
  });
  const good = await load();
  write({ 'skills/t/_shared/a.ts': 'const =' });
  const kept = keepWorking(good, await load());
  expect(kept.skills).toEqual(good.skills);
  expect(kept.problems).toEqual([expect.objectContaining({ file: expect.stringMatching(/a\.ts$/), line: 1 })]);
  expect(keepWorking(kept, await userFolder().load()).skills).toEqual([]);
});

test('loads that race agree, and only builds replaced long ago are pruned', async () => {
  const { load, write } = userFolder({ 'skills/t/a/skill.ts': skillSource() });
  const buildOf = ({ skills }) => dirname(skills[0].source.command[1]);
  const [first, twin] = (await Promise.all([load(), load()])).map(buildOf);
  expect(twin).toBe(first);

  utimesSync(first, 0, 0);
  write({ 'skills/t/a/skill.ts': skillSource("version: '1.0.1',") });
  const second = buildOf(await load());
  expect(existsSync(first)).toBe(true);

  for (const build of [first, second]) utimesSync(build, 0, 0);
  write({ 'skills/t/b/skill.yaml': skillYaml() });
  await load();
  expect([first, second].map(existsSync)).toEqual([false, true]);
});
