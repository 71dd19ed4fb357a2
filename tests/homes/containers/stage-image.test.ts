import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { filesIn } from '../../../bot/catalog/compile/fingerprint.ts';
import type { Skill } from '../../../bot/catalog/registry/registry.ts';
import { toManifest } from '../../../bot/catalog/registry/to-manifest.ts';
import { stageImage } from '../../../bot/homes/containers/stage-image.ts';
import { packageRoot } from '../../../bot/package-root.ts';
import { skillSource, userFolder } from '../../support/skill-folder.ts';

const HELLO = 'skills/team/hello';
const LOADS = (...names: string[]) => skillSource('', names.map((name) => `await import('${name}');`).join(''));

/** Packages as npm leaves them, by their place under node_modules. Only those for a Mac are on disk. */
function installed(packages: Record<string, Record<string, unknown>>) {
  const files: Record<string, string> = {};
  const locked: Record<string, object> = {};
  for (const [place, fields] of Object.entries(packages)) {
    const entry = { version: '1.0.0', integrity: `sha512-${place}`, dev: true, ...fields };
    locked[`node_modules/${place}`] = entry;
    if (place.includes('linux')) continue;
    files[`node_modules/${place}/package.json`] = JSON.stringify({ version: entry.version });
    files[`node_modules/${place}/index.js`] = '';
  }
  return { ...files, 'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages: locked }) };
}

function repository(files: Record<string, string>) {
  const { dir, write } = userFolder(files);
  async function stage(fields = {}, kind: 'typescript' | 'program' = 'typescript') {
    const schemas = { input: { type: 'object' }, output: { type: 'object' } } as const;
    const declaration = { version: '1.0.0', description: 'Greets.', effect: 'none', ...schemas, ...fields } as const;
    const source = { kind: 'process', runtime: kind, folder: join(dir, HELLO), command: [], digest: '' };
    const skill = { manifest: toManifest('team', 'hello', declaration), isDefault: true, lacks: [], source };
    const { directory } = await stageImage(skill, join(dir, 'out'));
    const read = (file: string) => [relative(directory, file), readFileSync(file, 'utf8')];
    return Object.fromEntries(filesIn(directory).map(read)) as Record<string, string>;
  }
  return { dir, write, stage };
}

const lockOf = (context: Record<string, string>) => JSON.parse(context['package-lock.json'] ?? '').packages;
const namesIn = (context: Record<string, string>) => Object.keys(lockOf(context)[''].dependencies);

test('the same skill gives the same bytes from any folder, with no path of this machine', async () => {
  const files = { [`${HELLO}/skill.ts`]: skillSource('', "new URL('./a.txt', import.meta.url);") };
  const [one, other] = [repository(files), repository(files)];
  const context = await one.stage();
  expect(await other.stage()).toEqual(context);
  for (const path of [one.dir, join(packageRoot(), 'bot').slice(1)])
    expect(JSON.stringify(context)).not.toContain(path);
});

test("a context changes with the skill's code, shared code, files and packages, and with nothing else", async () => {
  const packages = { mine: { dependencies: { deep: '^1' } }, deep: {}, theirs: {} };
  const { write, stage } = repository({
    ...installed(packages),
    [`${HELLO}/skill.ts`]: LOADS('mine', '../_shared/words.ts'),
    'skills/team/_shared/words.ts': 'export const word = 1;',
  });
  let context = await stage();
  write({
    // The other skill's new package takes the top place, which moves this skill's copy.
    ...installed({ ...packages, deep: { version: '2.0.0' }, 'mine/node_modules/deep': { integrity: 'sha512-deep' } }),
    'skills/team/other/skill.ts': LOADS('theirs'),
    'skills/team/_shared/unused.ts': 'export const unused = 1;',
    [`${HELLO}/skill.test.ts`]: 'test',
    [`${HELLO}/evals.jsonl`]: '{}',
    [`${HELLO}/.env`]: 'TOKEN=secret',
  });
  expect(await stage()).toEqual(context);

  for (const edit of [
    { [`${HELLO}/skill.ts`]: `${LOADS('mine', '../_shared/words.ts')}console.log(1);` },
    { 'skills/team/_shared/words.ts': 'export const word = 2;' },
    { [`${HELLO}/prompt.txt`]: 'Hello.' },
    installed({ ...packages, deep: { version: '1.0.1' } }),
  ]) {
    write(edit);
    const next = await stage();
    expect(next).not.toEqual(context);
    context = next;
  }
});

test('a lock made on a Mac gives the image the Linux build, each version that is needed, and no more', async () => {
  const builds = { 'art-darwin-arm64': '1', 'art-linux-x64': '1', 'art-linux-x64-musl': '1' };
  const { stage } = repository({
    [`${HELLO}/skill.ts`]: LOADS('art', 'old'),
    ...installed({
      art: { optionalDependencies: builds, dependencies: { old: '^2' }, peerDependencies: { peer: '*' } },
      'art-darwin-arm64': { os: ['darwin'], cpu: ['arm64'] },
      'art-linux-x64': { os: ['linux'], cpu: ['x64'], libc: ['glibc'] },
      'art-linux-x64-musl': { os: ['linux'], cpu: ['x64'], libc: ['musl'] },
      'art/node_modules/old': { version: '2.0.0' },
      old: {},
      peer: {},
      font: {},
      unrelated: {},
    }),
  });
  const lock = lockOf(await stage({ packages: ['font'] }));
  const places = ['art', 'art-linux-x64', 'art/node_modules/old', 'font', 'old', 'peer', 'zod'];
  expect(Object.keys(lock).sort()).toEqual(['', ...places.map((place) => `node_modules/${place}`)]);
  expect(lock['node_modules/art/node_modules/old']).toEqual({
    name: 'old',
    version: '2.0.0',
    integrity: 'sha512-art/node_modules/old',
    dependencies: {},
  });
});

test("the runtime's packages come only with the features that load them", async () => {
  const { stage, write } = repository({ [`${HELLO}/skill.ts`]: skillSource() });
  expect(namesIn(await stage())).toEqual(['zod']);
  expect(namesIn(await stage({ uses: { network: 'internet', secrets: ['TOKEN'], storage: 'read' } }))).toEqual([
    '@aws-sdk/client-s3',
    '@aws-sdk/client-secrets-manager',
    'zod',
  ]);
  write({ [`${HELLO}/skill.ts`]: skillSource('run: (input, call) => call.readText(input.notes),') });
  expect(namesIn(await stage())).toEqual(['iconv-lite', 'jschardet', 'zod']);
});

test("a team's own version of one of the runtime's packages is installed beside the runtime's", async () => {
  const { stage } = repository({
    [`${HELLO}/skill.ts`]: skillSource('run: (_, call) => call.readText(import("iconv-lite")),'),
    ...installed({ 'iconv-lite': { version: '0.4.0' } }),
  });
  const context = await stage();
  expect(lockOf(context)[''].dependencies).toMatchObject({
    'iconv-lite': '0.4.0',
    'skillhand-iconv-lite': expect.stringMatching(/^npm:iconv-lite@[1-9]/),
  });
  expect(context['task/bundle/main.mjs']).toContain('import("skillhand-iconv-lite")');
});

test("files beside a skill's code, or its shared code, are where import.meta says", async () => {
  const context = await repository({
    [`${HELLO}/skill.ts`]: skillSource('', "import '../_shared/font.ts'; console.log(import.meta.dirname);"),
    [`${HELLO}/data/words.txt`]: 'Hello.',
    'skills/team/_shared/font.ts': 'console.log(import.meta.dirname);',
    'skills/team/_shared/font.ttf': 'Font.',
  }).stage();
  const folders = context['task/bundle/main.mjs']?.matchAll(/console\.log\("\/var\/(.*?)"\)/g) ?? [];
  const [shared, own] = [...folders].map(([, folder]) => folder);
  expect([context[`${shared}/font.ttf`], context[`${own}/data/words.txt`]]).toEqual(['Font.', 'Hello.']);
  expect(context.Dockerfile).toContain(`WORKDIR /var/${own}\n`);
});

test.each([
  ['is not installed', {}, 'team.hello needs the package art. Run `npm install art`.'],
  [
    'is not the locked one',
    { ...installed({ art: {} }), 'node_modules/art/package.json': '{"version":"1.1.0"}' },
    'has art 1.0.0, but 1.1.0 is installed',
  ],
  ['has no lock file', { 'node_modules/art/package.json': '{}' }, 'has no package-lock.json'],
  [
    'has no Linux build in the lock',
    installed({ art: { optionalDependencies: { 'art-linux-x64-gnu': '1' } } }),
    'lacks art-linux-x64-gnu',
  ],
  ['is a file of this machine', installed({ art: { resolved: 'file:../art.tgz' } }), 'cannot install art from file:'],
])('a package that %s is refused with the fix', async (_, files, message) => {
  await expect(repository({ ...files, [`${HELLO}/skill.ts`]: LOADS('art') }).stage()).rejects.toThrow(message);
});

test("a program's context is its folder, readable by any user, and it needs a Dockerfile", async () => {
  const names = ['Dockerfile', 'run.sh', '.env', '__pycache__/a.pyc', 'test_run.py'];
  const { dir, stage } = repository(Object.fromEntries(names.map((name) => [`${HELLO}/${name}`, name])));
  chmodSync(join(dir, HELLO, 'run.sh'), 0o700);
  expect(await stage({}, 'program')).toEqual({ Dockerfile: 'Dockerfile', 'run.sh': 'run.sh' });
  expect(statSync(join(dir, 'out/team.hello@1.0.0/run.sh')).mode & 0o777).toBe(0o755);

  rmSync(join(dir, HELLO, 'Dockerfile'));
  await expect(stage({}, 'program')).rejects.toThrow(`${join(dir, HELLO, 'Dockerfile')} is missing. A skill.yaml`);
});

test('a skill without code gets the same image, with the packages of its kind', async () => {
  const yaml = 'version: 1.0.0\ndescription: Counts.\nsql: { secret: ORDERS_URL, query: select 1 }';
  const { dir, load } = userFolder({ [`${HELLO}/skill.yaml`]: yaml });
  const { skills, problems } = await load();
  expect(problems).toEqual([]);
  const { directory } = await stageImage(skills[0] as Skill, join(dir, 'out'));
  const { dependencies } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
  expect(Object.keys(dependencies)).toEqual(['@aws-sdk/client-secrets-manager', 'aws-ssl-profiles', 'pg', 'zod']);
});

test("an image's entry point gives the heap nine tenths of the function's memory", () => {
  const dockerfile = readFileSync(join(packageRoot(), 'bot/homes/containers/Dockerfile'), 'utf8');
  const [shell, flag, line] = JSON.parse(/^ENTRYPOINT (.*)/m.exec(dockerfile)?.[1] ?? '');
  const probe = line.replace('/var/task/bundle/main.mjs', '-p "process.execArgv[0]"');
  const env = { PATH: process.env.PATH, AWS_LAMBDA_FUNCTION_MEMORY_SIZE: '2000' };
  expect(execFileSync(shell, [flag, probe], { env, encoding: 'utf8' })).toBe('--max-old-space-size=1800\n');
});
