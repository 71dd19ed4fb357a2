import { functionOf } from '../../../catalog/registry/registry.ts';
import type { Tool } from '../../../planner/planner.ts';
import type { Engine } from '../../engine.ts';
import { readBudgets } from '../../governance/budgets/token-budget.ts';
import type { Run } from '../../record/run.ts';

/**
 * Has the home start the router's first choice while the model thinks, even if it fits poorly: a start costs little.
 * The skill is told nothing of the run, and nothing waits.
 */
export function warmLikely(engine: Engine, run: Run, best: Tool | undefined): void {
  const { warm, hasModel, gate, log } = engine;
  if (!warm || !best || !hasModel || run.rounds.length > 0) return;
  gate
    .chooseVersion(best.id, run.id)
    .then((skill) => {
      const callee = skill && functionOf(skill);
      if (callee) warm(callee);
    })
    .catch((err: unknown) => log.warn({ run: run.id, err }, 'A skill was not warmed'));
}

/** Begins the reads that follow the routing, so that they take no time of their own. Each is made again if it fails. */
export function readAhead(engine: Engine, { request }: Run): void {
  const budgets = engine.hasModel && readBudgets(engine, engine.tallies, request.user);
  void Promise.allSettled([engine.breakers.readAhead(), budgets]);
}
