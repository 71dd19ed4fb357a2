import type { z } from 'zod';
import type { Skill } from '../../catalog/registry/registry.ts';
import type { Core } from '../../engine/core.ts';
import type { Breakers } from '../../engine/gate/guards/breakers/breakers.ts';
import type { Health } from '../../engine/gate/guards/breakers/health.ts';
import type { Controls } from '../../engine/governance/controls.ts';
import type { Dormancy } from '../../engine/governance/usage/dormancy.ts';
import type { Preview } from '../../engine/record/events.ts';
import type { Run } from '../../engine/record/run.ts';
import type { Words } from '../../language/line.ts';
import type { Model } from '../../planner/model/model.ts';
import type { Call, SkillDefinition } from '../../skill-api/define-skill.ts';
import type { CallContext } from '../../skill-api/protocol.ts';
import type { FileStore } from '../../store/files/file-store.ts';
import type { Keeper } from '../audit/keeper.ts';
import type { Scheduler } from '../triggers/scheduler.ts';

/** What a skill that is built into the bot may ask for. None of it can make another skill do work. */
export interface Services {
  core: Core;
  files: FileStore;
  controls: Controls;
  breakers: Pick<Breakers, 'openUntil' | 'reset'>;
  dormancy: Pick<Dormancy, 'isDormant'>;
  /** Asks a skill through the gate, for the requester of this call. */
  health: Record<'recent' | 'now', (skill: Skill, context: CallContext) => Promise<Health>>;
  /** Within this user's token budget. A skill that asks for it is off while the bot has no model. */
  modelFor(user: string): Model;
  /** The channel of a person's direct messages with the bot, if Slack can say. */
  directMessagesOf(user: string): Promise<string | undefined>;
  scheduler: Scheduler;
  keeper: Keeper;
}

/** A built-in's call, with the services that it asked for. */
export type CallWith<Name extends keyof Services> = Call & Pick<Services, Name>;

/**
 * Says what an approval should show beside a call's arguments. It runs before the gate has cleared the call, so it
 * only reads, and tells only what the requester may see where they asked. An argument may be unknown or invalid.
 */
export type Remarker<Granted> = (call: Preview, run: Run, services: Granted) => Promise<Words[]>;

export interface Builtin<All = Services> {
  id: string;
  /** Its handlers get these in their call, and no others. */
  services: (keyof All)[];
  definition: SkillDefinition;
  remarks?: Remarker<All>;
}

type Define<All> = <Name extends keyof All, In extends z.ZodObject, Out extends z.ZodType>(
  id: string,
  services: Name[],
  definition: SkillDefinition<In, Out, Call & Pick<All, NoInfer<Name>>> & {
    remarks?: Remarker<Pick<All, NoInfer<Name>>>;
  },
) => Builtin<All>;

/** For a surface, whose built-ins may ask for more. */
export function builtinWith<All>(): Define<All> {
  return (id, services, { remarks, ...definition }) => ({
    id,
    services,
    definition: definition as SkillDefinition,
    remarks,
  });
}

export const builtin = builtinWith<Services>();
