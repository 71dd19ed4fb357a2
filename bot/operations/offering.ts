/** The operations that answer "what may I use?". */

import type { Problem, Skill } from '../catalog/registry/registry.ts';
import { type Catalog, findTemplate, unknownSkill } from '../catalog/templates/catalog.ts';
import type { Template } from '../catalog/templates/template.ts';
import { allTools, offeredTo, refusalOfTemplate, toolsFor } from '../engine/rights/offered.ts';
import { refusalOfSkill } from '../engine/rights/rights.ts';
import { lookUp, type Named, type Startable } from '../engine/steer/named-request.ts';
import { UsageError } from '../errors.ts';
import type { Words } from '../language/line.ts';
import { functionNames } from '../planner/names.ts';
import type { Tool } from '../planner/planner.ts';
import { type Acting, rightsOf } from './actor.ts';

export interface Offer {
  skills: Skill[];
  templates: Template[];
  /** The skills that did not load. */
  problems?: Problem[];
}

/** What it takes to start something, and why the actor could not. */
export type StartForm = Pick<Startable, 'title' | 'description' | 'input'> & { refusal?: Words };

export async function offered(acting: Acting): Promise<Offer> {
  if (acting.actor.via === 'cli') return wholeOffer(acting.core.catalog());
  const { policy, asker } = await rightsOf(acting);
  return offeredTo(acting.core.catalog(), policy, asker);
}

/** The operator is also shown what is off or broken, and every version, as they are the one to mend it. */
export function wholeOffer({ registry: { skills, problems }, templates }: Catalog): Offer {
  return { skills, templates, problems };
}

/** What a model could be offered, under the names by which it would call them. `isOffered` is false where the gate would refuse. */
export async function tools(acting: Acting): Promise<{ name: string; tool: Tool; isOffered: boolean }[]> {
  const catalog = acting.core.catalog();
  const { policy, asker } = await rightsOf(acting);
  const all = allTools(catalog);
  const names = functionNames(new Map(all.map((tool) => [tool.id, tool])));
  const own = new Set(toolsFor(catalog, policy, asker).map(({ id }) => id));
  return all.map((tool) => ({ name: names.of(tool), tool, isOffered: own.has(tool.id) }));
}

export async function skill(acting: Acting, id: string): Promise<Skill> {
  const { policy, asker } = await rightsOf(acting);
  const found = skillIn(acting.core.catalog(), id);
  const refusal = refusalOfSkill(policy, asker, found.manifest);
  if (refusal) throw new UsageError(refusal);
  return found;
}

export function skillIn({ registry }: Catalog, id: string): Skill {
  const found = registry.resolve(id);
  if (!found) throw new UsageError(unknownSkill(registry, id));
  return found;
}

export async function form(acting: Acting, named: Named): Promise<StartForm> {
  const catalog = acting.core.catalog();
  const { policy, asker } = await rightsOf(acting);
  const startable = lookUp(catalog, named);
  if ('fault' in startable) throw new UsageError(startable.fault);
  const { title, description, input } = startable;
  const template = named.kind === 'template' ? findTemplate(catalog, named.name) : undefined;
  return { title, description, input, refusal: template && refusalOfTemplate(catalog, policy, asker, template) };
}
