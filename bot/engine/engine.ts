import type { Logger } from 'pino';
import type { Config } from '../catalog/config/config.ts';
import type { Catalog } from '../catalog/templates/catalog.ts';
import type { Brief, Round } from '../planner/planner.ts';
import type { Router } from '../planner/router/router.ts';
import type { FileStore } from '../store/files/file-store.ts';
import type { Journal } from '../store/journal/journal.ts';
import type { StateStore } from '../store/state/state-store.ts';
import type { Gate } from './gate/gate.ts';
import type { Breakers } from './gate/guards/breakers/breakers.ts';
import type { Policy } from './gate/rights.ts';
import type { Controls } from './governance/controls/controls.ts';
import type { Dormancy } from './governance/usage/dormancy.ts';
import type { Directory } from './people/directory.ts';
import type { Surface } from './report/outbox.ts';

/** What it takes to open, read and steer runs. The ingress has this much, and cannot reach a skill with it. */
export interface Desk {
  journal: Journal;
  state: StateStore;
  directory: Directory;
  catalog(): Catalog;
  config(): Config;
  policy(): Promise<Policy>;
  /** Makes sure that a driver calls `advance`. Waking twice for one `length` of the journal is harmless. */
  wake(run: string, length: number): Promise<void>;
  /** Seals sensitive values. */
  key: string;
  now(): number;
  log: Logger;
}

/** What it takes to advance runs. */
export interface Engine extends Desk {
  files: FileStore;
  gate: Gate;
  router(): Router;
  /** Plans within this user's token budget. */
  planner(brief: Brief, user: string): Promise<Round>;
  controls: Controls;
  breakers: Breakers;
  dormancy: Dormancy;
  surface: Surface;
  /** When the stores were last restored from a backup, where the home knows. */
  restoredAt?: number;
}

export function promptMs(desk: Desk): number {
  return desk.config().approval_hours * 3_600_000;
}
