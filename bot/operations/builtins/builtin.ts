import type { z } from 'zod';
import type { Engine } from '../../engine/engine.ts';
import type { Model } from '../../planner/model/model.ts';
import type { SkillDefinition } from '../../skill-api/define-skill.ts';
import type { Workspace } from '../../slack/workspace.ts';
import type { Keeper } from '../audit/keeper.ts';
import type { Scheduler } from '../triggers/scheduler.ts';

/** What a skill that is built into the bot may reach, and no other skill ever does. */
export interface Services {
  engine: Engine;
  workspace: Workspace;
  model: Model;
  scheduler: Scheduler;
  keeper: Keeper;
}

/** What the bot may have been started without. */
export type Connection = 'workspace' | 'model';

export interface Builtin {
  id: string;
  /** The skill is off without this. */
  needs?: Connection;
  /** `services` may be called only inside a handler: the manifest is read long before they exist. */
  define(services: () => Services): SkillDefinition<z.ZodObject, z.ZodType>;
}
