import { list, say, type Words } from '../../language/line.ts';
import type { Problem, Registry } from '../registry/registry.ts';
import type { CallSpec, StepSpec } from './step-spec.ts';
import { suggestion } from './suggestion.ts';
import type { Template } from './template.ts';

/** All the skills and templates that a bot has. Plain data, replaced whole on a reload. */
export interface Catalog {
  registry: Registry;
  templates: Template[];
  /** The skills and templates that did not load. */
  problems: Problem[];
}

export function findTemplate(catalog: Catalog, name: string): Template | undefined {
  return catalog.templates.find((template) => template.name === name);
}

/** Why a template cannot be started, with the fix or the nearest name. Undefined when it can. */
export function faultOfTemplate(catalog: Catalog, name: string): Words | undefined {
  const template = findTemplate(catalog, name);
  if (template) return template.lacks.length > 0 ? say('catalog.off', { name, lacks: template.lacks }) : undefined;

  const broken = catalog.problems.find(({ file }) => /([^/\\]+)\.ya?ml$/.exec(file)?.[1] === name);
  if (broken) return say('catalog.broken', { name, line: broken.line ?? 0, reason: broken.message });
  const names = catalog.templates.map((it) => it.name);
  if (names.length === 0) return say('catalog.noTemplates', { name });
  return list('sentences', [say('catalog.noTemplate', { name }), suggestion(name, names)]);
}

export function unknownSkill(registry: Registry, spec: string): Words {
  const [id = ''] = spec.split('@');
  const versions = registry.versions(id).map((skill) => skill.manifest.version);
  if (versions.length > 0) return say('catalog.noVersion', { spec, versions });
  const nearest = registry.nearest(id);
  return list('sentences', [
    say('catalog.noSkill', { id }),
    nearest.length > 0 && say('catalog.didYouMean', { meant: list('or', nearest) }),
  ]);
}

export function callsOf({ steps }: Pick<Template, 'steps'>): CallSpec[] {
  return steps.flatMap((step) => callIn(step) ?? []);
}

/** The call that a step is, makes for each item, or falls back to when its question goes unanswered. */
export function callIn(step: StepSpec): CallSpec | undefined {
  if (step.kind === 'each' || step.kind === 'ask') return step.call;
  return step.kind === 'call' ? step : undefined;
}

/** The steps whose results go with the answer: those named, or else those that no other step needs. */
export function namesShown(steps: StepSpec[], show: string[] | undefined): string[] {
  const needed = new Set(steps.flatMap((step) => (step.kind === 'group' || step.finally ? [] : step.needs)));
  return steps
    .filter((step) => (show ? show.includes(step.name) : !needed.has(step.name) && !step.finally))
    .flatMap((step) => (step.kind === 'value' ? (step.shown ?? []) : [step.name]));
}
