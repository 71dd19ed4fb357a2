import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { init, parse } from 'es-module-lexer';
import { expect, test } from 'vitest';
import { root } from './support/cli.ts';

/** The folders of bot/, from the top down. Each imports only from the rows under it, so surfaces do not know each other. */
const ORDER = [
  ['cli'],
  ['workbench'],
  ['homes'],
  ['slack', 'mcp'],
  ['operations'],
  ['engine'],
  ['planner'],
  ['catalog'],
  ['store'],
  ['skill-api'],
  // The few files in bot/ itself.
  [undefined],
  ['language'],
];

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
const rowOf = (folder?: string) => ORDER.findIndex((row) => row.includes(folder));
const isUnder = (folder: string, path: string) => path.startsWith('bot/') && rowOf(folderOf(path)) > rowOf(folder);
const offending = (isWrong) => imports.filter(isWrong).map(({ file, target }) => `${file} imports ${target}`);

/** Each import counts between the two files or subfolders at which its paths part. So this finds every circle of files too. */
function circlesIn(edges: { file: string; target: string }[]): string[] {
  const graph = new Map<string, Map<string, string>>();
  for (const { file, target } of edges) {
    const [from, to] = [file.split('/'), target.split('/')];
    const depth = from.findIndex((name, index) => name !== to[index]) + 1;
    const [a, b] = [from, to].map((names) => names.slice(0, depth).join('/'));
    graph.set(a, (graph.get(a) ?? new Map()).set(b, `${file} imports ${target}`));
  }
  const circles: string[] = [];
  const cleared = new Set<string>();
  const walk = (part: string, trail: string[], steps: string[]) => {
    if (trail.includes(part)) circles.push(steps.slice(trail.indexOf(part)).join(', and '));
    if (trail.includes(part) || cleared.has(part)) return;
    for (const [next, step] of graph.get(part) ?? []) walk(next, [...trail, part], [...steps, step]);
    cleared.add(part);
  };
  for (const part of graph.keys()) walk(part, [], []);
  return circles;
}

test('every folder of the bot has its place in the order', () => {
  expect(sources.filter(({ file }) => rowOf(folderOf(file)) < 0).map(({ file }) => file)).toEqual([]);
  // This import is of a type alone.
  expect(imports).toContainEqual({
    file: 'bot/catalog/registry/registry.ts',
    target: 'bot/catalog/registry/manifest.ts',
  });
});

test('imports run one way', () => {
  const isWrong = ({ file, target }) =>
    file.startsWith('bot/') &&
    target.startsWith('bot/') &&
    folderOf(target) !== folderOf(file) &&
    !isUnder(folderOf(file), target);
  expect(offending(isWrong)).toEqual([]);
});

test('the bot imports nothing of the shipped skills or the tests', () => {
  expect(offending(({ file, target }) => /^(bot|lib)\//.test(file) && /^(skills|tests)\//.test(target))).toEqual([]);
});

test('no files import each other in a circle, and no subfolders do', () => {
  const isOwn = ({ target }) => /^(bot|lib)\//.test(target);
  expect(circlesIn(imports.filter(isOwn))).toEqual([]);
  const throughFolders = [
    { file: 'bot/x/a/one.ts', target: 'bot/x/b/one.ts' },
    { file: 'bot/x/b/two.ts', target: 'bot/x/a/two.ts' },
  ];
  expect(circlesIn(throughFolders)).toHaveLength(1);
});

test('the core knows nothing of Slack, and only lib/ knows the CDK', () => {
  expect(offending(({ file, target }) => isUnder('slack', file) && target.startsWith('@slack/'))).toEqual([]);
  expect(
    offending(({ file, target }) => !file.startsWith('lib/') && /^(aws-cdk-lib|constructs|lib\/)/.test(target)),
  ).toEqual([]);
});

test('a surface has only views of the engine, and goes through the front door for the rest', () => {
  // Slack's built-in skills are not part of the surface: they run behind the gate.
  const surfaces = sources.filter(({ file }) => /^bot\/(cli|mcp|slack(?!\/builtins))\//.test(file));
  const VIEWS = /^bot\/engine\/(report\/|record\/(run|status|request|notices)\.ts)/;
  const PURE = ['allTools', 'BY_COMMAND', 'permissionOf', 'isSlackUser'];
  const STORES = /^bot\/(engine\/(core|engine)\.ts|store\/journal\/)/;
  const reached = surfaces.flatMap(({ file, text }) =>
    parse(text)[0].flatMap(({ specifier = '', importStart, importEnd }) => {
      const target = join(dirname(file), specifier);
      const statement = text.slice(importStart, importEnd);
      const names = /^import \{(.*)}/s.exec(statement)?.[1].match(/\w[\w ]*\w/g) ?? ['*'];
      const isHarmless =
        statement.startsWith('import type') || names.every((it) => /^type /.test(it) || PURE.includes(it));
      const isEngine = target.startsWith('bot/engine/') && !VIEWS.test(target) && !isHarmless;
      return isEngine || STORES.test(target) ? [`${file} imports ${target}`] : [];
    }),
  );
  expect(surfaces.length).toBeGreaterThan(50);
  expect(reached).toEqual([]);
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
  const MAY_READ = /^(lib|bot\/(cli|homes|workbench\/testing))\/|^bot\/workbench\/dev\.ts/;
  // The skill runtime is the entry point of a skill's own process, and so is an MCP server's function.
  const readers = sources.filter(({ file, text }) => !MAY_READ.test(file) && /\bprocess\.env\b/.test(text));
  expect(readers.map(({ file }) => file).sort()).toEqual([
    'bot/catalog/mcp/run/server-skill.ts',
    'bot/skill-api/runtime.ts',
  ]);
});

test('nothing reaches a skill but through the gate', () => {
  const filesWith = (pattern: RegExp) => sources.filter(({ text }) => pattern.test(text)).map(({ file }) => file);
  const importersOf = (path: string) => imports.filter(({ target }) => target === path).map(({ file }) => file);
  // An invoker takes only a cleared event, and the compiler lets only a cast make one.
  expect(filesWith(/\bas ClearedEvent\b/)).toEqual(['bot/engine/gate/dispatch-call.ts']);
  expect(filesWith(/\bdispatchCall\(/).sort()).toEqual(['bot/engine/gate/dispatch-call.ts', 'bot/engine/gate/gate.ts']);
  // Homes make the invokers, and hand them to the gate alone.
  const holders = filesWith(/\bInvoker\b|\bInvokeCommand\b/);
  expect(holders.filter((file) => !/^bot\/(homes|engine\/invoke)\//.test(file))).toEqual([
    'bot/engine/gate/dispatch-call.ts',
  ]);
  expect(importersOf('bot/skill-api/dispatch.ts').sort()).toEqual([
    'bot/homes/builtins.ts',
    'bot/skill-api/runtime.ts',
    'bot/workbench/testing/run-skill.ts',
  ]);
});

test('a built-in skill gets neither the engine nor the gate', () => {
  const isWrong = ({ file, target }) =>
    file.includes('/builtins/') && /^bot\/engine\/(engine|gate\/gate)\.ts$/.test(target);
  expect(offending(isWrong)).toEqual([]);
});
