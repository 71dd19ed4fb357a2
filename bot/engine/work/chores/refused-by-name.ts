import type { Words } from '../../../language/line.ts';
import type { Engine } from '../../engine.ts';
import type { Request } from '../../record/request.ts';
import { refusalOfTemplate } from '../../rights/offered.ts';
import { type Policy, refusalOfSkill } from '../../rights/rights.ts';

/**
 * Why a request in words cannot be met, if all the skills and templates that it names are closed to its requester.
 * The planner sees only what is open to them, and would put something else in their place.
 */
export async function refusalOfNamed(engine: Engine, policy: Policy, request: Request): Promise<Words | undefined> {
  if (request.ask.kind !== 'text') return undefined;
  const text = request.ask.text.toLowerCase();
  const words = new Set(text.match(/\w+(?:[./=-]\w+)*/g));
  // A name of one word may be in any request by chance.
  const isNamed = (id: string, name: string): boolean => words.has(id) || (name.includes('_') && words.has(name));

  const catalog = engine.catalog();
  const skills = catalog.registry.defaults().filter(({ manifest }) => isNamed(manifest.id, manifest.name));
  const templates = catalog.templates.filter(({ name }) => isNamed(`project.${name}`, name));
  if (skills.length + templates.length === 0) return undefined;

  const asker = await engine.gate.asker(request);
  const refusals = [
    ...skills.map(({ manifest }) => refusalOfSkill(policy, asker, manifest)),
    ...templates.map((template) => refusalOfTemplate(catalog, policy, asker, template)),
  ];
  return refusals.every(Boolean) ? refusals[0] : undefined;
}
