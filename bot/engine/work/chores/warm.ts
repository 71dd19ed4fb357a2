import { functionOf } from '../../../catalog/registry/registry.ts';
import { callsOf } from '../../../catalog/templates/catalog.ts';
import type { StepSpec } from '../../../catalog/templates/step-spec.ts';
import type { Tool } from '../../../planner/planner.ts';
import type { Engine } from '../../engine.ts';
import { readBudgets } from '../../governance/budgets/token-budget.ts';
import type { Run } from '../../record/run.ts';
import { refusalOfSkill } from '../../rights/rights.ts';

const SKILLS_AHEAD = 4;

/**
 * Has the home start the router's first choice while the model thinks, even if it fits poorly: a start costs little.
 * The skill is told nothing of the run, and nothing waits.
 */
export function warmLikely(engine: Engine, run: Run, best: Tool | undefined): void {
  if (best && engine.hasModel && run.rounds.length === 0) warm(engine, run, best.id);
}

/** A project's first skills start side by side, and not each when the one before it has ended. */
export function warmSteps(engine: Engine, run: Run, steps: StepSpec[]): void {
  const skills = new Set(callsOf({ steps }).map(({ skill }) => skill));
  for (const skill of [...skills].slice(0, SKILLS_AHEAD)) warm(engine, run, skill);
}

/** A project may start though its requester could not take one of its optional steps, so that is asked here. */
function warm({ warm: start, gate, policy: readPolicy, log }: Engine, run: Run, spec: string): void {
  if (!start) return;
  Promise.all([gate.chooseVersion(spec, run.id), readPolicy(), gate.asker(run.request)])
    .then(([skill, policy, asker]) => {
      const callee = skill?.lacks.length === 0 && !refusalOfSkill(policy, asker, skill.manifest) && functionOf(skill);
      if (callee) start(callee);
    })
    .catch((err: unknown) => log.warn({ run: run.id, err }, 'A skill was not warmed'));
}

/** Begins the reads that follow the routing, so that they take no time of their own. Each is made again if it fails. */
export function readAhead(engine: Engine, { request }: Run): void {
  const budgets = engine.hasModel && readBudgets(engine, engine.tallies, request.user);
  void Promise.allSettled([engine.breakers.readAhead(), budgets]);
}
