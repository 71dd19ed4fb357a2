import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { init, parse } from 'es-module-lexer';
import { expect, test } from 'vitest';
import { root } from './support/cli.ts';

/** The folders of bot/, from the top down. Each may import from its own layer, and from those below. */
const LAYERS = {
  'entry points': ['cli', 'testing'],
  homes: ['aws', 'local', 'home', 'doctor'],
  surfaces: [
    'slack',
    'builtins',
    'operator',
    'playground',
    'fake-slack',
    'authoring',
    'openapi',
    'permissions',
    'images',
  ],
  runs: ['runs', 'governance', 'audit', 'triggers'],
  deciders: ['planner', 'gate', 'eval'],
  catalog: ['router', 'templates', 'config', 'compile', 'declared', 'journal', 'model'],
  ground: ['registry', 'arguments', 'skill-api', 'embeddings', 'files', 'invoke', 'people', 'state'],
};
const layers = Object.values(LAYERS);
const CORE = layers.slice(3).flat();

await init();
const sources = ['bot', 'lib', 'skills']
  .flatMap((top) => readdirSync(join(root, top), { recursive: true }).map((file) => join(top, String(file))))
  .filter((file) => /(?<!\.test)\.ts$/.test(file))
  .map((file) => ({ file, text: readFileSync(join(root, file), 'utf8') }));
const imports = sources.flatMap(({ file, text }) =>
  parse(text)[0].flatMap(({ specifier: name }) =>
    name ? [{ file, target: name.startsWith('.') ? join(dirname(file), name) : name }] : [],
  ),
);

const folderOf = (path: string) => /^bot\/([^/]+)\//.exec(path)?.[1];
const depthOf = (path: string) =>
  folderOf(path) ? layers.findIndex((layer) => layer.includes(folderOf(path))) : layers.length;
const offending = (isWrong) => imports.filter(isWrong).map(({ file, target }) => `${file} imports ${target}`);

test('every folder of the bot has a layer', () => {
  expect(new Set(sources.flatMap(({ file }) => folderOf(file) ?? []))).toEqual(new Set(layers.flat()));
  expect(imports).toContainEqual({ file: 'bot/engine/work/advance.ts', target: 'bot/engine/engine.ts' });
});

test('imports run one way', () => {
  expect(
    offending(
      ({ file, target }) => file.startsWith('bot/') && target.startsWith('bot/') && depthOf(target) < depthOf(file),
    ),
  ).toEqual([]);
});

test('the core knows nothing of Slack, and only lib/ knows the CDK', () => {
  expect(offending(({ file, target }) => CORE.includes(folderOf(file)) && target.startsWith('@slack/'))).toEqual([]);
  expect(
    offending(({ file, target }) => !file.startsWith('lib/') && /^(aws-cdk-lib|constructs|lib\/)/.test(target)),
  ).toEqual([]);
});

test('a skill imports only the skill API, packages, its own files and shared code', () => {
  const reaches = (file: string, target: string) => {
    const [, domain, name] = file.split('/');
    return [`skills/${domain}/${name}`, `skills/${domain}/_shared/`, 'skills/_shared/'].some((own) =>
      target.startsWith(own),
    );
  };
  const isWrong = ({ file, target }) =>
    file.startsWith('skills/') && /^(bot|lib|skills|tests)\//.test(target) && !reaches(file, target);
  expect(offending(isWrong)).toEqual([]);
});

test('only entry points and homes read the environment', () => {
  // The skill runtime is the entry point of a skill's own process.
  const readers = sources.filter(
    ({ file, text }) => !file.startsWith('lib/') && depthOf(file) > 1 && /\bprocess\.env\b/.test(text),
  );
  expect(readers.map(({ file }) => file)).toEqual(['bot/skill-api/runtime.ts']);
});
