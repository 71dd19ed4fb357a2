import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { join, parse, resolve } from 'node:path';
import { messageOf } from '../../errors.ts';
import { packageRoot } from '../../package-root.ts';
import type { Problem, Registry } from '../registry/registry.ts';
import { callsOf } from './catalog.ts';
import { compileTemplate } from './compile-template.ts';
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
  'release',
  'thread_to_ticket',
  'weekly_report',
];

export interface TemplateOptions {
  /** SKILLHAND_DIR. Its `templates/` is optional. */
  dir: string;
  registry: Registry;
  /** The names of the shipped templates to load. Default: all. */
  builtins?: string[];
}

export interface LoadedTemplates {
  templates: Template[];
  problems: Problem[];
}

interface Loaded {
  name: string;
  template?: Template;
  problems: Problem[];
}

/** Loads the user's templates and the shipped ones. A broken template becomes problems, and the others still load. */
export async function loadTemplates({ dir, registry, builtins }: TemplateOptions): Promise<LoadedTemplates> {
  const shippedFile = (name: string): string => join(packageRoot(), 'templates', `${name}.yaml`);
  const shippedFiles = SHIPPED_TEMPLATES.map(shippedFile);
  const loaded = new Map<string, Loaded & { file: string }>();
  const problems: Problem[] = [];

  const folder = resolve(dir, 'templates');
  for (const file of await yamlFilesIn(folder, problems)) {
    if (shippedFiles.includes(await realpath(file).catch(() => file))) continue;
    const result = await loadFile(file, registry, false);
    const twin = loaded.get(result.name);
    if (twin?.template && result.template) {
      problems.push({
        file,
        line: 1,
        field: 'template',
        message: `${twin.file} is also named ${result.name}. Rename one.`,
      });
    } else if (!twin?.template) loaded.set(result.name, { ...result, file });
    problems.push(...result.problems);
  }

  // A user's template keeps its name even when it is broken: the shipped one must not run in its place.
  for (const name of SHIPPED_TEMPLATES.filter((it) => !loaded.has(it) && (builtins?.includes(it) ?? true))) {
    const file = shippedFile(name);
    if (!existsSync(file)) continue;
    const result = await loadFile(file, registry, true);
    loaded.set(name, { ...result, file });
    problems.push(...result.problems);
  }
  const templates = [...loaded.values()].flatMap(({ template }) => template ?? []);
  return { templates: templates.sort((a, b) => a.name.localeCompare(b.name)), problems };
}

/** One warning for each deprecated skill version that a template would call. */
export function templateWarnings(templates: Template[], registry: Registry): Problem[] {
  return templates.flatMap((template) => {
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

async function loadFile(file: string, registry: Registry, isShipped: boolean): Promise<Loaded> {
  const { name: fileName } = parse(file);
  try {
    const read = readTemplateFile(file, await readFile(file, 'utf8'));
    const { name = fileName, content, problems } = read;
    const steps = content ? [...content.steps, ...content.finally] : [];
    if (isShipped && !hasSkills(steps, registry)) return { name, problems: [] };
    const template = compileTemplate(read, registry);
    problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    return { name, template: template && { ...template, file }, problems };
  } catch (error) {
    return { name: fileName, problems: [{ file, message: `The file could not be read: ${messageOf(error)}` }] };
  }
}

function hasSkills(steps: FileStep[], registry: Registry): boolean {
  const isThere = (spec?: string): boolean => spec === undefined || registry.resolve(spec) !== undefined;
  return steps.every(
    ({ skill, fallback, parallel = [] }) => isThere(skill) && isThere(fallback?.skill) && hasSkills(parallel, registry),
  );
}
