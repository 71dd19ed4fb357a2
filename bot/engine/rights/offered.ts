import type { Skill } from '../../catalog/registry/registry.ts';
import { type Catalog, callsOf } from '../../catalog/templates/catalog.ts';
import type { Template } from '../../catalog/templates/template.ts';
import type { Words } from '../../language/line.ts';
import type { Tool } from '../../planner/planner.ts';
import { type Asker, type Policy, permissionOf, refusalOfSkill, refusalToStart } from './rights.ts';

export const BY_COMMAND = ['schedule', 'audit'];

/** A catalog is replaced whole, and never changed. */
const toolsOf = new WeakMap<Catalog, Tool[]>();

/** All that the router indexes. Administration and scheduling are done by command, and are never put to the model. */
export function allTools(catalog: Catalog): Tool[] {
  const tools = toolsOf.get(catalog) ?? listTools(catalog);
  toolsOf.set(catalog, tools);
  return tools;
}

/** What would be among them if it lacked nothing. */
export function toolsThatAreOff(catalog: Catalog): Tool[] {
  return listTools(catalog, true);
}

function listTools({ registry, templates }: Catalog, isOff = false): Tool[] {
  const isWanted = (lacks: string[]): boolean => lacks.length > 0 === isOff;
  const skills = registry
    .defaults()
    .filter(
      ({ manifest, lacks }) =>
        isWanted(lacks) && permissionOf(manifest) !== 'admin' && !BY_COMMAND.includes(manifest.domain),
    );
  const runnable = templates.filter(({ lacks }) => isWanted(lacks));
  return [...skills.map(({ manifest }) => manifest), ...runnable.map((template) => asTool({ registry }, template))];
}

/** What this person may be offered here. */
export function toolsFor(catalog: Catalog, policy: Policy, asker: Asker): Tool[] {
  const { skills, templates } = offeredTo(catalog, policy, asker);
  const ids = new Set([...skills.map(({ manifest }) => manifest.id), ...templates.map(toolIdOf)]);
  return allTools(catalog).filter((tool) => ids.has(tool.id));
}

/** The skills and templates that are on, and that this person may use here. */
export function offeredTo(catalog: Catalog, policy: Policy, asker: Asker): { skills: Skill[]; templates: Template[] } {
  const mayUse = ({ manifest, lacks }: Skill): boolean =>
    lacks.length === 0 && !refusalOfSkill(policy, asker, manifest);
  return {
    skills: catalog.registry.defaults().filter(mayUse),
    templates: catalog.templates.filter(
      (template) => template.lacks.length === 0 && !refusalOfTemplate(catalog, policy, asker, template),
    ),
  };
}

/** A project that would be refused half-way is refused before it starts. The gate still checks each step. */
export function refusalOfTemplate(
  { registry }: Catalog,
  policy: Policy,
  asker: Asker,
  template: Template,
): Words | undefined {
  const { name, uses = [] } = template;
  const refusal = [name, ...uses].map((it) => refusalToStart(policy, asker, it)).find(Boolean);
  if (refusal) return refusal;
  return callsOf(template)
    .filter((call) => call.if === undefined && call.onError !== 'skip')
    .map(({ skill, templates = [] }) => {
      const manifest = registry.resolve(skill)?.manifest;
      return manifest && refusalOfSkill(policy, { ...asker, templates: [name, ...templates] }, manifest);
    })
    .find(Boolean);
}

function toolIdOf(template: Template): string {
  return `project.${template.name}`;
}

function asTool({ registry }: Pick<Catalog, 'registry'>, template: Template): Tool {
  const { name, description, not_for, keywords, patterns, examples, parameters } = template;
  const effects = callsOf(template).map((call) => registry.resolve(call.skill)?.manifest.effect);
  const effect = (['irreversible', 'reversible'] as const).find((worst) => effects.includes(worst)) ?? 'none';
  const sensitive = Object.entries(parameters.properties ?? {}).flatMap(([key, schema]) =>
    schema.writeOnly ? [key] : [],
  );
  return {
    id: toolIdOf(template),
    domain: 'project',
    template: name,
    description,
    not_for,
    keywords,
    patterns,
    examples,
    input: parameters,
    effect,
    sensitive,
  };
}
