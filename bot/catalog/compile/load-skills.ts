import { join, resolve } from 'node:path';
import compareVersions from 'semver/functions/compare.js';
import { folderOf, type Problem, type Skill } from '../registry/registry.ts';
import type { ProcessSource } from '../registry/source.ts';
import { CompileCache, type Compiled } from './cache.ts';
import { conflictOf, nameClash } from './conflicts.ts';
import { type Candidate, discover, type SkillFolder, toCandidate } from './discover.ts';
import { isInstalled } from './packages.ts';

export interface LoadOptions {
  /** SKILLHAND_DIR. Its `skills/` is optional. */
  dir: string;
  /** The shipped skills to load, as ids or `domain.*`. Default: all. */
  builtins?: string[];
  /** The environment and configuration, which decide what each skill lacks. No skill code sees them here. */
  settings: Record<string, string | undefined>;
  cacheDir: string;
  /** The ids of skills that are built into the bot, which a `fallback` may name. */
  otherIds?: string[];
  /** How long one skill.ts may take to import. Default: 15 s. */
  importTimeoutMs?: number;
}

export interface LoadedSkills {
  skills: Skill[];
  problems: Problem[];
  /** The folders of the skills that did not load. A problem may lie elsewhere, in code that they share. */
  brokenFolders: string[];
  /** What the skills that loaded need, and is not installed. */
  absentPackages: string[];
}

const INSTALL = 'npx skillhand install';

/** Loads the shipped skills and the user's own. A broken skill becomes a problem, and the others still load. */
export async function loadSkills(options: LoadOptions): Promise<LoadedSkills> {
  const { folders, knownIds, problems } = discover(resolve(options.dir), options.builtins);
  for (const id of options.otherIds ?? []) knownIds.add(id);
  const found = folders.map(toCandidate);
  problems.push(...found.filter((each) => 'message' in each));
  const candidates = found.filter((each) => 'kind' in each);

  const cache = new CompileCache(options.cacheDir);
  const skills: Skill[] = [];
  const allAbsent: string[] = [];
  const unusable: string[] = [];
  const results = await compileWithCache(candidates, cache, options.importTimeoutMs ?? 15_000);
  const tools = results.flatMap(([, result]) => ('tools' in result && result.tools) || []);
  const takenIds = new Set([...knownIds].filter((id) => !candidates.some((it) => it.kind === 'mcp' && it.id === id)));
  for (const tool of tools) if ('manifest' in tool) knownIds.add(tool.manifest.id);

  const accept = (candidate: Candidate, each: Skill | Problem): void => {
    const problem =
      'message' in each
        ? each
        : (nameClash(candidate, each, takenIds) ?? conflictOf(candidate, each, skills, knownIds));
    if (problem) problems.push(problem);
    else if ('manifest' in each) skills.push(each);
  };
  for (const [candidate, result] of results) {
    if ('message' in result) {
      problems.push(result);
      continue;
    }
    const absent = absentPackages(result);
    const lacks = [...unsetSettings(result, options.settings), ...lackOf(absent)];
    for (const each of toSkills(candidate, result, cache, lacks)) accept(candidate, each);
    allAbsent.push(...absent);
    if (options.builtins && candidate.isShipped && absent.length > 0) unusable.push(candidate.id);
  }
  if (unusable.length > 0) {
    const message = `Run \`${INSTALL}\`, for the libraries of these skills that are turned on: ${unusable.join(', ')}.`;
    problems.push({ file: resolve(options.dir, 'skillhand.yaml'), field: 'skills', message });
  }
  promoteLonePins(skills, folders);

  const loaded = new Set(skills.map(folderOf));
  return {
    skills: skills.sort((a, b) => a.manifest.id.localeCompare(b.manifest.id)),
    // Skills that share a broken file all report the same thing.
    problems: [...new Map(problems.map((problem) => [JSON.stringify(problem), problem])).values()],
    brokenFolders: folders.map(({ path }) => path).filter((path) => !loaded.has(path)),
    absentPackages: [...new Set(allAbsent)],
  };
}

/** Results come in the order of the candidates, so a plain folder comes before its pinned versions. */
async function compileWithCache(
  candidates: Candidate[],
  cache: CompileCache,
  timeoutMs: number,
): Promise<[Candidate, Compiled | Problem][]> {
  const results = new Map<Candidate, Compiled | Problem | undefined>();
  for (const candidate of candidates) results.set(candidate, cache.get(candidate.path));
  const stale = candidates.filter((candidate) => !results.get(candidate));
  if (stale.length > 0) {
    // A warm start loads neither esbuild, ajv nor zod.
    const { compile } = await import('./compile.ts');
    const startedAtMs = Date.now();
    for (const [candidate, result] of await compile(stale, cache, timeoutMs)) {
      results.set(candidate, result);
      if ('manifest' in result) cache.set(result, startedAtMs);
    }
    cache.prune();
  }
  return [...results].flatMap(([candidate, result]) => (result ? [[candidate, result]] : []));
}

function unsetSettings({ manifest: { requires, uses } }: Compiled, settings: LoadOptions['settings']): string[] {
  const unset = (requires ?? uses.secrets).filter((name) => !settings[name]);
  return unset.map((name) => `the ${uses.secrets.includes(name) ? 'secret' : 'setting'} ${name}`);
}

function absentPackages({ folder, manifest, imports }: Compiled): string[] {
  return [...new Set([...manifest.packages, ...imports])].filter((name) => !isInstalled(name, folder));
}

function lackOf(packages: string[]): string[] {
  if (packages.length === 0) return [];
  const what = packages.length === 1 ? `the package ${packages[0]}` : `${packages.length} packages`;
  return [`${what} (${INSTALL})`];
}

/** A folder is one skill, unless it is an MCP server's. */
function toSkills(
  { path, pinned }: Candidate,
  { manifest, digest, start, tools }: Compiled,
  cache: CompileCache,
  lacks: string[],
): (Skill | Problem)[] {
  const common = { isDefault: pinned === undefined, lacks };
  if ('playbook' in start) return [{ manifest, ...common, source: start.playbook }];
  const runtime = 'command' in start ? 'program' : 'typescript';
  const command =
    'command' in start ? start.command : [process.execPath, join(cache.buildPath(start.build), 'main.mjs')];
  const source: ProcessSource = { kind: 'process', runtime, folder: path, command, digest };
  if (!tools) return [{ manifest, ...common, source }];
  const server = { manifest, source };
  return tools.map((it) =>
    'tool' in it ? { manifest: it.manifest, ...common, source: { kind: 'mcp', server, tool: it.tool } } : it,
  );
}

/** With no plain folder, the highest version is the default. A broken plain folder promotes nothing. */
function promoteLonePins(skills: Skill[], folders: SkillFolder[]): void {
  const settled = new Set(folders.filter(({ pinned }) => pinned === undefined).map(({ id }) => id));
  for (const skill of skills.toSorted((a, b) => compareVersions(b.manifest.version, a.manifest.version))) {
    if (!settled.has(skill.manifest.id)) skill.isDefault = true;
    settled.add(skill.manifest.id);
  }
}
