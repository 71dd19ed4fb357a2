import type { ProcessSkill } from '../catalog/registry/source.ts';
import type { Catalog } from '../catalog/templates/catalog.ts';
import { accessOf, doubtAccess } from '../engine/connections/grants.ts';
import type { Engine } from '../engine/engine.ts';
import type { DispatchParts } from '../engine/gate/dispatch-call.ts';
import { Gate } from '../engine/gate/gate.ts';
import { Breakers } from '../engine/gate/guards/breakers/breakers.ts';
import { checkHealth, healthOf } from '../engine/gate/guards/breakers/health.ts';
import { waiterCaller } from '../engine/gate/guards/capacity/call-waiters.ts';
import { Capacity } from '../engine/gate/guards/capacity/capacity.ts';
import { canaryGuard } from '../engine/gate/guards/rollouts/watch-canary.ts';
import { withinBudget } from '../engine/governance/budgets/token-budget.ts';
import { Dormancy } from '../engine/governance/usage/dormancy.ts';
import { bySource, type Invoker } from '../engine/invoke/invoker.ts';
import { mcpInvoker } from '../engine/invoke/mcp-invoker.ts';
import { withVectors } from '../engine/invoke/with-vectors.ts';
import { isSlackUser } from '../engine/people/directory.ts';
import { allTools } from '../engine/rights/offered.ts';
import type { Services } from '../operations/builtins/builtin.ts';
import { frontDoor } from '../operations/front-door.ts';
import { createPlanner } from '../planner/create-planner.ts';
import type { Embedder } from '../planner/embeddings/embedder.ts';
import type { Model } from '../planner/model/model.ts';
import type { Routable, Router } from '../planner/router/router.ts';
import type { SlackServices } from '../slack/builtins/slack-builtin.ts';
import { slackConversations } from '../slack/conversations.ts';
import { refreshingHome } from '../slack/listeners/home.ts';
import { Presence } from '../slack/presence.ts';
import { SlackSurface } from '../slack/surface.ts';
import { unless, type Workspace } from '../slack/workspace.ts';
import { SharedTallies, type Tallies } from '../store/state/tallies.ts';
import { assembleCore, type CoreParts, noWorkspace } from './assemble-core.ts';
import { builtinInvoker, builtinRemarks } from './builtins.ts';

export interface EngineParts
  extends CoreParts,
    Pick<DispatchParts, 'grantStorage' | 'secretsOf'>,
    Pick<Engine, 'restoredAt' | 'trace' | 'warm'>,
    Pick<Services, 'scheduler' | 'keeper'> {
  invoke: Invoker<ProcessSkill>;
  workspace?: Workspace;
  model?: Model;
  /** The router's, which skills share. */
  embedder?: Embedder;
  /** Set where this one process makes every call: the most processes that it starts for one skill. */
  poolSize?: number;
  /** Default: those of processes that share the state table. */
  tallies?: Tallies;
  /** Aborted once the home is ending the calls in flight. */
  closing?: AbortSignal;
  createRouter(tools: Routable[]): Router;
}

const UNREACHABLE = ['user_not_found', 'user_not_visible', 'user_disabled', 'cannot_dm_bot'];

/** The one wiring of the core, which both homes share. */
export function assembleEngine(parts: EngineParts): Engine {
  const { files, workspace, model, scheduler, keeper, grantStorage, secretsOf, poolSize, closing } = parts;
  const core = assembleCore(parts);
  const { tallies = new SharedTallies(core.state) } = parts;
  const breakers = new Breakers({ ...core, isAlone: poolSize !== undefined });
  const capacity = new Capacity({ ...core, poolSize, call: waiterCaller(core) });
  const dormancy = new Dormancy(core);
  const modelFor = model && ((user: string): Model => withinBudget(core, tallies, model, user));
  const invoke = bySource({
    builtin: builtinInvoker(() => services),
    process: parts.invoke,
    mcp: mcpInvoker({ invoke: parts.invoke, files, key: core.key, isAlone: poolSize !== undefined }),
  });
  const gate = new Gate({
    registry: () => core.catalog().registry,
    policy: core.policy,
    directory: core.directory,
    channels: () => core.config().channels,
    rollouts: async () => (await core.controls.read()).rollouts,
    connections: {
      named: (name) => core.config().connections[name],
      accessOf: accessOf.bind(null, core),
      doubtAccess: doubtAccess.bind(null, core),
    },
    guards: [breakers.guard.bind(breakers), capacity.guard.bind(capacity), canaryGuard(core, core.controls)],
    closing,
    invoke: withVectors(invoke, parts.embedder, core.log),
    key: core.key,
    log: core.log,
    files,
    grantStorage,
    secretsOf,
  });

  const services: Partial<SlackServices> = {
    ...{ core, files, controls: core.controls, breakers, dormancy, modelFor, workspace, scheduler, keeper },
    health: {
      recent: (skill, context) => healthOf({ ...core, gate }, skill, context),
      now: (skill, context) => checkHealth({ ...core, gate }, skill, context),
    },
    directMessagesOf: async (user) =>
      isSlackUser(user) ? workspace?.conversationOf(user).catch(unless(...UNREACHABLE)) : undefined,
  };

  const presence = workspace && new Presence(workspace, core);
  const routers = new WeakMap<Catalog, Router>();
  return {
    ...core,
    files,
    tallies,
    gate,
    restoredAt: parts.restoredAt,
    trace: parts.trace,
    warm: parts.warm,
    breakers,
    dormancy,
    planner: (brief, user) => createPlanner(modelFor?.(user))(brief),
    hasModel: model !== undefined,
    remarksOn: builtinRemarks(core, services),
    conversations: presence && slackConversations(workspace, presence),
    surface: presence
      ? refreshingHome(presence.around(new SlackSurface(workspace, files)), {
          door: frontDoor({ ...core, files }),
          workspace,
        })
      : { download: noWorkspace, deliver: noWorkspace, refresh: noWorkspace },
    router() {
      const catalog = core.catalog();
      const router = routers.get(catalog) ?? parts.createRouter(allTools(catalog));
      routers.set(catalog, router);
      return router;
    },
  };
}
