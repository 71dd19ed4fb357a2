import type { ProcessSkill } from '../catalog/registry/source.ts';
import type { Words } from '../language/line.ts';
import type { Brief, Round } from '../planner/planner.ts';
import type { Router } from '../planner/router/router.ts';
import type { FileStore } from '../store/files/file-store.ts';
import type { Tallies } from '../store/state/tallies.ts';
import type { Core } from './core.ts';
import type { Gate } from './gate/gate.ts';
import type { Breakers } from './gate/guards/breakers/breakers.ts';
import type { Controls } from './governance/controls.ts';
import type { Dormancy } from './governance/usage/dormancy.ts';
import type { Preview } from './record/events.ts';
import type { Run } from './record/run.ts';
import type { Conversations } from './report/conversations.ts';
import type { Surface } from './report/surface.ts';

/** What it takes to advance runs. */
export interface Engine extends Core {
  files: FileStore;
  tallies: Tallies;
  gate: Gate;
  router(): Router;
  /** Plans within this user's token budget. */
  planner(brief: Brief, user: string): Promise<Round>;
  hasModel?: boolean;
  /** What a built-in has to say of a call that is put up for approval. */
  remarksOn(run: Run, call: Preview): Promise<Words[]>;
  /** Starts a function that may soon be called. It sends no event, so it needs no gate. */
  warm?(skill: ProcessSkill): void;
  controls: Controls;
  breakers: Breakers;
  dormancy: Dormancy;
  surface: Surface;
  /** Absent when the bot has no workspace. */
  conversations?: Conversations;
  /** Told of each run once it has settled, if traces are on. It never rejects. */
  trace?(core: Core, run: Run): Promise<void>;
  /** When the stores were last restored from a backup, where the home knows. */
  restoredAt?: number;
}
