import { withSensitive } from '../../catalog/arguments/form-schema.ts';
import type { Signature } from '../../catalog/arguments/repair.ts';
import type { Input } from '../../catalog/registry/json-schema.ts';
import { dropsUnlistedNames } from '../../catalog/registry/registry.ts';
import { type Catalog, faultOfTemplate, findTemplate, unknownSkill } from '../../catalog/templates/catalog.ts';
import type { Words } from '../../language/line.ts';
import { hideTypedSecrets } from '../../planner/typed-secrets.ts';
import type { Accompaniment, Ask } from '../record/request.ts';
import { allTools } from '../rights/offered.ts';

/** A template or a skill that a person asked for by name, so that no planner is involved. */
export interface Named {
  kind: 'template' | 'skill';
  name: string;
}

export interface Startable extends Signature {
  title: string;
  description: string;
  askWith(input: Input): Ask;
}

/** What the name stands for, or why it cannot be started. */
export function lookUp(catalog: Catalog, { kind, name }: Named): Startable | { fault: Words } {
  if (kind === 'template') {
    const template = findTemplate(catalog, name);
    const fault = faultOfTemplate(catalog, name);
    if (!template || fault) return { fault: fault ?? '' };
    const { description, parameters } = template;
    return { title: name, description, input: parameters, askWith: (input) => ({ kind, template: name, input }) };
  }
  const skill = catalog.registry.resolve(name);
  if (!skill) return { fault: unknownSkill(catalog.registry, name) };
  const { manifest } = skill;
  const input = dropsUnlistedNames(skill) ? manifest.input : { additionalProperties: true, ...manifest.input };
  return {
    title: manifest.display_name,
    description: manifest.description,
    input: withSensitive(input, manifest.sensitive),
    aliases: manifest.aliases,
    askWith: (input) => ({ kind, skill: name, input }),
  };
}

/** A request in words. The value of a sensitive parameter typed as `name=value` is dropped; a form will ask for it. */
export function askInWords(catalog: Catalog, typed: string, beside?: Accompaniment): Ask {
  const tools = allTools(catalog);
  const hide = (text: string): string => hideTypedSecrets(text, tools);
  const given = Object.entries({ ...beside, quoted: beside?.quoted.map(hide) }).filter(([, list]) => list?.length);
  return { kind: 'text', text: hide(typed), ...Object.fromEntries(given) };
}
