import type { Catalog } from '../catalog/templates/catalog.ts';
import type { Engine } from '../engine/engine.ts';
import type { DispatchParts } from '../engine/gate/dispatch-call.ts';
import { Gate } from '../engine/gate/gate.ts';
import { Breakers } from '../engine/gate/guards/breakers/breakers.ts';
import { waiterCaller } from '../engine/gate/guards/capacity/call-waiters.ts';
import { Capacity } from '../engine/gate/guards/capacity/capacity.ts';
import { canaryGuard } from '../engine/gate/guards/rollouts/watch-canary.ts';
import { withinBudget } from '../engine/governance/budgets/token-budget.ts';
import { Dormancy } from '../engine/governance/usage/dormancy.ts';
import { withVectors } from '../engine/invoke/with-vectors.ts';
import { allTools } from '../engine/rights/offered.ts';
import type { Services } from '../operations/builtins/builtin.ts';
import { withBuiltins } from '../operations/builtins/index.ts';
import { createPlanner } from '../planner/create-planner.ts';
import type { Embedder } from '../planner/embeddings/embedder.ts';
import type { Model } from '../planner/model/model.ts';
import type { Routable, Router } from '../planner/router/router.ts';
import { refreshingHome } from '../slack/listeners/home.ts';
import { SlackSurface } from '../slack/surface.ts';
import type { Workspace } from '../slack/workspace.ts';
import { assembleCore, type CoreParts, noWorkspace } from './assemble-core.ts';

export interface EngineParts
  extends CoreParts,
    Pick<DispatchParts, 'invoke' | 'grantStorage' | 'secretsOf'>,
    Pick<Engine, 'restoredAt'>,
    Pick<Services, 'scheduler' | 'keeper'> {
  workspace?: Workspace;
  model?: Model;
  /** The router's, which skills share. */
  embedder?: Embedder;
  /** Set where this one process makes every call: the most processes that it starts for one skill. */
  poolSize?: number;
  /** Aborted once the home is ending the calls in flight. */
  closing?: AbortSignal;
  createRouter(tools: Routable[]): Router;
}

/** The one wiring of the core, which both homes share. */
export function assembleEngine(parts: EngineParts): Engine {
  const { files, workspace, model, scheduler, keeper, grantStorage, secretsOf, poolSize, closing } = parts;
  const core = assembleCore(parts);
  // A built-in skill that lacks the workspace or the model is off, so it never finds one missing.
  const services = (): Services => ({ engine, workspace, model, scheduler, keeper }) as Services;
  const breakers = new Breakers({ ...core, isAlone: poolSize !== undefined });
  const capacity = new Capacity({ ...core, poolSize, call: waiterCaller(core) });
  const gate = new Gate({
    registry: () => core.catalog().registry,
    policy: core.policy,
    directory: core.directory,
    channels: () => core.config().channels,
    rollouts: async () => (await core.controls.read()).rollouts,
    guards: [breakers.guard.bind(breakers), capacity.guard.bind(capacity), canaryGuard(core, core.controls)],
    closing,
    invoke: withVectors(withBuiltins(parts.invoke, services), parts.embedder, core.log),
    key: core.key,
    log: core.log,
    files,
    grantStorage,
    secretsOf,
  });

  const routers = new WeakMap<Catalog, Router>();
  const engine: Engine = {
    ...core,
    files,
    gate,
    restoredAt: parts.restoredAt,
    breakers,
    dormancy: new Dormancy(core),
    planner: (brief, user) => createPlanner(model && withinBudget(core, model, user))(brief),
    surface: workspace
      ? refreshingHome(new SlackSurface(workspace, files), { core, workspace })
      : { download: noWorkspace, deliver: noWorkspace, refresh: noWorkspace },
    router() {
      const catalog = core.catalog();
      const router = routers.get(catalog) ?? parts.createRouter(allTools(catalog));
      routers.set(catalog, router);
      return router;
    },
  };
  return engine;
}
