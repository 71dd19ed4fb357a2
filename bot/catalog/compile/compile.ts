import { readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { BuildFailure } from 'esbuild';
import { parse, YAMLError } from 'yaml';
import { z } from 'zod';
import { messageOf } from '../../errors.ts';
import { isRecord } from '../../is-record.ts';
import { packageRoot } from '../../package-root.ts';
import { declaredEntry } from '../declared/entry.ts';
import { readServerFile } from '../mcp/read-server.ts';
import { readTool } from '../mcp/read-tool.ts';
import { readPlaybook } from '../playbooks/read-playbook.ts';
import { ManifestError } from '../registry/manifest-error.ts';
import type { Problem } from '../registry/registry.ts';
import { toManifest } from '../registry/to-manifest.ts';
import { bundleSkill } from './bundle.ts';
import { CacheError, type CompileCache, type Compiled } from './cache.ts';
import type { Description } from './describe-process.ts';
import type { Candidate } from './discover.ts';
import { extract } from './extract.ts';
import { fieldProblem } from './field-problem.ts';
import { filesIn, hashOf } from './fingerprint.ts';
import { isInstalled, packageLocations } from './packages.ts';

type Parts = Pick<Compiled, 'start' | 'imports' | 'dependsOn' | 'tools'>;
type Built = Parts & { candidate: Candidate; start: { build: string } };

/** Compiles skills that are not in the cache. Each gives one result or one problem. */
export async function compile(
  candidates: Candidate[],
  cache: CompileCache,
  timeoutMs: number,
): Promise<Map<Candidate, Compiled | Problem>> {
  const results = new Map<Candidate, Compiled | Problem>();
  const built: Built[] = [];
  async function attempt(candidate: Candidate, step: () => unknown): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (error instanceof CacheError) throw error;
      results.set(candidate, toProblem(candidate, error));
    }
  }
  async function begin(candidate: Candidate): Promise<void> {
    const isOwnProgram = candidate.kind === 'program' && !declaredEntry(candidate.file);
    if (isOwnProgram) results.set(candidate, compileProgram(candidate));
    else if (candidate.kind === 'playbook') results.set(candidate, await compilePlaybook(candidate));
    else {
      const tools = candidate.kind === 'mcp' ? toolsOf(candidate) : undefined;
      built.push({ ...(await build(candidate, cache)), tools });
    }
  }

  await Promise.all(candidates.map((candidate) => attempt(candidate, () => begin(candidate))));
  const paths = built.map(({ start }) => cache.buildPath(start.build));
  const descriptions = await extract(paths, timeoutMs);
  for (const [index, each] of built.entries()) {
    await attempt(each.candidate, () => results.set(each.candidate, compileBuilt(each, descriptions[index])));
  }
  return results;
}

async function build(candidate: Candidate, cache: CompileCache): Promise<Built> {
  const { file, path } = candidate;
  const { files, sources, imports } = await bundleSkill({
    file,
    outDir: cache.buildPath('any'),
    packages: 'absolute',
    entries: { definition: file, describe: join(packageRoot(), 'bot', 'catalog', 'compile', 'describe-process.ts') },
  });
  const packages = [
    ...imports.flatMap((name) => packageLocations(name, path)),
    ...packageLocations('zod', packageRoot()),
  ];
  return { candidate, start: { build: cache.addBuild(files) }, imports, dependsOn: [...sources, ...packages] };
}

function compileBuilt({ candidate, ...parts }: Built, description: Description | undefined): Compiled | Problem {
  if (!description) throw new Error('Its manifest was not read.');
  if ('declaration' in description) return finish(candidate, description.declaration, parts);

  const { field, message, stack = '' } = description.fault;
  if (field) throw new ManifestError(field, message);
  const absent = parts.imports.find((name) => message.includes(`'${name}'`) && !isInstalled(name, candidate.path));
  if (absent) {
    const fix = `Run \`npm install ${absent}\`, or import it inside run() so that the skill lists without it.`;
    return { file: candidate.file, message: `imports ${absent}, which is not installed. ${fix}` };
  }
  const frames = [...stack.matchAll(/^\s+at (?:.*? \()?(.+):(\d+):\d+\)?$/gm)];
  const [, file = candidate.file, line] = frames.find(([, path]) => path?.startsWith(candidate.path)) ?? [];
  return { file, line: line ? Number(line) : undefined, message };
}

/** A tool that is wrong costs only itself. */
function toolsOf({ file }: Candidate): Compiled['tools'] {
  const { server, tools } = readServerFile(file);
  return Object.keys(tools).map((name) => {
    try {
      return readTool(server, name, tools);
    } catch (error) {
      if (error instanceof ManifestError) return fieldProblem(file, `tools.${name}.${error.field}`, error.fix);
      throw error;
    }
  });
}

async function compilePlaybook(candidate: Candidate): Promise<Compiled> {
  const { declaration, source } = await readPlaybook(candidate.path, filesIn(candidate.path));
  const compiled = finish(candidate, declaration, { start: { playbook: source }, imports: [], dependsOn: [] });
  return { ...compiled, manifest: { ...compiled.manifest, playbook: true } };
}

const commandSchema = z.array(z.string().min(1)).min(1);

function compileProgram(candidate: Candidate): Compiled | Problem {
  const { file } = candidate;
  const fields: unknown = parse(readFileSync(file, 'utf8'), { merge: true, logLevel: 'error' });
  if (!isRecord(fields)) return { file, message: 'must hold fields, such as version: 1.0.0.' };
  const { command, ...declaration } = fields;
  const parsed = commandSchema.safeParse(command);
  if (!parsed.success) {
    const fix = 'must list the program and its arguments, such as [python3, handler.py].';
    throw new ManifestError('command', `${fix} A skill without code has http or sql instead.`);
  }
  return finish(candidate, declaration, { start: { command: parsed.data }, imports: [], dependsOn: [] });
}

function finish({ domain, name, path }: Candidate, declaration: Record<string, unknown>, parts: Parts): Compiled {
  const manifest = toManifest(domain, name, declaration);
  const contents = filesIn(path).flatMap((file) => [relative(path, file), readFileSync(file)]);
  return { folder: path, manifest, digest: hashOf([JSON.stringify([manifest, parts.start]), ...contents]), ...parts };
}

function toProblem({ file, path }: Candidate, error: unknown): Problem {
  if (error instanceof ManifestError) return fieldProblem(file, error.field, error.fix);
  if (error instanceof YAMLError)
    return { file, line: error.linePos?.[0].line, message: error.message.replace(/ at line \d+.*/s, '.') };
  const [first] = (error as Partial<BuildFailure>).errors ?? [];
  if (!first) return { file, message: messageOf(error) };
  if (first.location?.file === 'skillhand:main') {
    return { file, message: 'has no default export. Write: export default defineSkill({ ... })' };
  }
  return { file: resolve(path, first.location?.file ?? file), line: first.location?.line, message: first.text };
}
