import { createRouter } from './create-router.ts';
import type { Routable, Router } from './router.ts';
import { topicTerms } from './terms.ts';

/** A `Problem` that names a skill instead of its file. */
export interface RoutingWarning {
  id: string;
  field: 'description' | 'examples' | 'not_for';
  /** What is wrong, and the fix. */
  message: string;
}

const MIN_TELLING_TERMS = 3;
/** Two skills are confusable when one's description earns the other this share of its own score. */
const CONFUSABLE_SHARE = 0.8;

const emptyTerms = topicTerms(
  'skill tool helper utility handles manages processes performs provides helps use useful various general some ' +
    'things stuff data information tasks operations requests users todo tbd',
);

/** Finds vague descriptions, examples that lead elsewhere and confusable pairs. It is lexical, so needs no model. */
export async function routingWarnings(catalog: Routable[]): Promise<RoutingWarning[]> {
  const router = createRouter(catalog);
  const warnings = catalog.flatMap(vagueDescription);
  for (const skill of catalog) warnings.push(...(await strayExamples(skill, router)));
  return [...warnings, ...(await confusablePairs(catalog))];
}

function vagueDescription({ id, description }: Routable): RoutingWarning[] {
  const telling = [...topicTerms(description)].filter((term) => !emptyTerms.has(term));
  if (telling.length >= MIN_TELLING_TERMS) return [];
  const message = 'is too vague to route by. Say what the skill does, to what, and when to use it.';
  return [{ id, field: 'description', message }];
}

async function strayExamples({ id, examples = [] }: Routable, router: Router): Promise<RoutingWarning[]> {
  const warnings: RoutingWarning[] = [];
  for (const text of examples) {
    const [best] = (await router.shortlist({ text })).candidates;
    if (!best || best.id === id) continue;
    const message = `"${text}" is routed to ${best.id}. Add a keyword or pattern for it, or narrow that skill's.`;
    warnings.push({ id, field: 'examples', message });
  }
  return warnings;
}

async function confusablePairs(catalog: Routable[]): Promise<RoutingWarning[]> {
  const router = createRouter(catalog.map(({ id, description }) => ({ id, description })));
  const notes = new Map(catalog.map(({ id, not_for = '' }) => [id, not_for]));
  const pointsTo = (from: string, to: string): boolean => notes.get(from)?.includes(to.replace(/^.*\./, '')) ?? false;

  const warnings = new Map<string, RoutingWarning>();
  for (const { id, description } of catalog) {
    const { candidates } = await router.shortlist({ text: description });
    const own = candidates.find((candidate) => candidate.id === id)?.signals.text;
    const rival = candidates.find((candidate) => candidate.id !== id);
    if (!own || !rival || (rival.signals.text ?? 0) < CONFUSABLE_SHARE * own) continue;
    if (pointsTo(id, rival.id) || pointsTo(rival.id, id)) continue;
    const message = `the router cannot tell this skill from ${rival.id}. Say here when to use that one, by its name.`;
    warnings.set([id, rival.id].sort().join(' '), { id, field: 'not_for', message });
  }
  return [...warnings.values()];
}
