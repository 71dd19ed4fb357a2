import { checkSchema } from '../../catalog/registry/manifest-checks.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { createPlanner } from '../../planner/create-planner.ts';
import type { Model } from '../../planner/model/model.ts';
import type { Tool } from '../../planner/planner.ts';
import type { Router } from '../../planner/router/router.ts';
import type { Case } from './cases.ts';
import { briefFor, chosenIn, scorePlanning } from './score-planning.ts';
import { scoreRouting } from './score-routing.ts';
import { type Marks, measuresOf, type Scorecard } from './scorecard.ts';

/** Scores the router and, with a model, the planner's first round. No skill runs. */
export async function evaluate(cases: Case[], catalog: Tool[], router: Router, model?: Model): Promise<Scorecard> {
  const tools = new Map(catalog.map((tool) => [tool.id, tool]));
  const planner = createPlanner(model);
  if (model) catalog.forEach(checkParameters);
  const scored: Marks[] = [];
  let routing: Scorecard['routing'] = 'hybrid';
  for (const it of cases) {
    const shortlist = await router.shortlist({ text: it.text, attachments: it.files });
    // A request that is only files has nothing to embed.
    if (shortlist.method === 'lexical' && it.text.trim()) routing = 'lexical';
    const marks = await scoreRouting(router, it, shortlist);
    if (!model) {
      scored.push({ text: it.text, marks, chose: shortlist.candidates.slice(0, 3).map(({ id }) => id) });
      continue;
    }
    const round = await planner(briefFor(it, tools, router, shortlist));
    // The keyword planner's answers would pass for the model's.
    if (round.by !== 'model') {
      throw new UsageError(
        `Stopped after ${scored.length} cases. ${round.failure ?? round.note} Use --no-model to score routing alone.`,
      );
    }
    scored.push({
      text: it.text,
      marks: { ...marks, ...scorePlanning(it, round, tools) },
      chose: chosenIn(round, tools),
    });
  }
  return { version: 1, routing, model: model?.name, measures: measuresOf(scored), cases: scored };
}

/** A catalog file has not been through the registry, which would have refused such a skill. */
function checkParameters({ id, input: { $schema: _, ...withoutDialect } }: Tool): void {
  try {
    checkSchema('input', withoutDialect);
  } catch (error) {
    throw new UsageError(`The parameters of ${id} are not valid JSON Schema: ${messageOf(error)}`);
  }
}
