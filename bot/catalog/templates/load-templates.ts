import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { join, parse, resolve } from 'node:path';
import { messageOf } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';
import type { Problem, Registry } from '../registry/registry.ts';
import { callsOf } from './catalog.ts';
import { compileAll, type Source } from './compile-all.ts';
import type { FileStep } from './file-schema.ts';
import { readTemplateFile } from './read-file.ts';
import type { Template } from './template.ts';

export { templateFileSchema } from './file-schema.ts';

/** Listed by name, since in a checkout the user's own templates share their folder. */
export const SHIPPED_TEMPLATES = [
  'alert_triage',
  'answer_from_docs',
  'competitor_report',
  'data_analysis_report',
  'incident',
  'recurring',
  'release',
  'temporary_access',
  'thread_to_ticket',
  'weekly_report',
];

/** These call skills that each team writes for itself. If a team's do not fit, the template is left out without a word. */
const EXAMPLES = ['incident', 'temporary_access'];

export interface TemplateOptions {
  /** SKILLHAND_DIR. Its `templates/` is optional. */
  dir: string;
  registry: Registry;
  /** The registry for the examples, so that they are listed, as off, while their skills are missing. */
  withStandIns?: Registry;
  /** The names of the shipped templates to load. Default: all. */
  builtins?: string[];
}

export interface LoadedTemplates {
  templates: Template[];
  problems: Problem[];
}

/** Loads the user's templates and the shipped ones. A broken template becomes problems, and the others still load. */
export async function loadTemplates({
  dir,
  registry,
  withStandIns = registry,
  builtins,
}: TemplateOptions): Promise<LoadedTemplates> {
  const shippedFile = (name: string): string => join(packageRoot(), 'templates', `${name}.yaml`);
  const shippedFiles = SHIPPED_TEMPLATES.map(shippedFile);
  const sources = new Map<string, Source>();
  const own: Source[] = [];
  const problems: Problem[] = [];

  for (const file of await yamlFilesIn(resolve(dir, 'templates'), problems)) {
    if (shippedFiles.includes(await realpath(file).catch(() => file))) continue;
    const source = await readSource(file);
    const twin = sources.get(source.name);
    own.push(source);
    if (!twin?.content) sources.set(source.name, source);
    else if (source.content) source.report(['template'], `${twin.file} is also named ${source.name}. Rename one.`);
  }

  // A user's template keeps its name even when it is broken: the shipped one must not run in its place.
  for (const name of SHIPPED_TEMPLATES.filter((it) => !sources.has(it) && (builtins?.includes(it) ?? true))) {
    if (!existsSync(shippedFile(name))) continue;
    const source = await readSource(shippedFile(name));
    const { steps = [], finally: last = [] } = source.content ?? {};
    const skills = EXAMPLES.includes(name) ? withStandIns : registry;
    if (hasSkills([...steps, ...last], skills)) sources.set(name, { ...source, registry: skills });
  }

  const templates = compileAll(sources, registry).sort((a, b) => a.name.localeCompare(b.name));
  const shipped = [...sources.values()].filter(({ name }) => !EXAMPLES.includes(name));
  for (const source of new Set([...own, ...shipped]))
    problems.push(...source.problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)));
  return { templates, problems };
}

/** What loading warned of, and each deprecated skill version that a template would call. */
export function templateWarnings(templates: Template[], registry: Registry): Problem[] {
  const deprecations = templates.flatMap((template) => {
    const specs = callsOf(template).flatMap(({ skill, fallback }) =>
      fallback && 'skill' in fallback ? [skill, fallback.skill] : [skill],
    );
    const manifests = new Set(specs.flatMap((spec) => registry.resolve(spec)?.manifest ?? []));
    return [...manifests]
      .filter(({ deprecated }) => deprecated !== undefined)
      .map(({ id, version, deprecated }) => ({
        file: template.file ?? template.name,
        message: `${template.name} uses ${id}@${version}, which is deprecated: ${deprecated}`,
      }));
  });
  return [...templates.flatMap(({ warnings = [] }) => warnings), ...deprecations];
}

async function yamlFilesIn(folder: string, problems: Problem[]): Promise<string[]> {
  try {
    const names = existsSync(folder) ? await readdir(folder) : [];
    return names
      .filter((name) => /^[^.].*\.ya?ml$/.test(name))
      .sort()
      .map((name) => join(folder, name));
  } catch (error) {
    problems.push({ file: folder, message: `The folder could not be read: ${messageOf(error)}` });
    return [];
  }
}

async function readSource(file: string): Promise<Source> {
  const { name } = parse(file);
  try {
    const read = readTemplateFile(file, await readFile(file, 'utf8'));
    return { ...read, name: read.name ?? name, file };
  } catch (error) {
    const problems = [{ file, message: `The file could not be read: ${messageOf(error)}` }];
    return { name, file, problems, report: () => undefined };
  }
}

function hasSkills(steps: FileStep[], registry: Registry): boolean {
  const isThere = (spec?: string): boolean => spec === undefined || registry.resolve(spec) !== undefined;
  return steps.every(
    ({ skill, fallback, parallel = [] }) => isThere(skill) && isThere(fallback?.skill) && hasSkills(parallel, registry),
  );
}
