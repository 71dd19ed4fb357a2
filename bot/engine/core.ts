import type { Logger } from 'pino';
import type { Config } from '../catalog/config/config.ts';
import type { Connection } from '../catalog/config/connections.ts';
import type { Catalog } from '../catalog/templates/catalog.ts';
import type { Journal } from '../store/journal/journal.ts';
import type { StateStore } from '../store/state/state-store.ts';
import type { Directory } from './people/directory.ts';
import type { Policy } from './rights/rights.ts';

/** What it takes to open, read and steer runs. The ingress has this much, and cannot reach a skill with it. */
export interface Core {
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
  /** The client secret of a connection's app. */
  clientSecret(connection: Connection): Promise<string | undefined>;
  /** Told the words of a request before it is stored, in a home whose router is near enough to start on them. */
  foresee?(text: string): void;
  now(): number;
  /** Resolves once a request need wait no longer for work that it does not depend on. The home sees that work to its end. */
  finishLater(work: Promise<unknown>): Promise<unknown>;
  log: Logger;
}

export function promptMs(core: Core): number {
  return core.config().approval_hours * 3_600_000;
}
