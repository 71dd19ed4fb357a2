import type { FileStore } from '../../store/files/file-store.ts';
import type { Journal } from '../../store/journal/journal.ts';
import type { StateStore } from '../../store/state/state-store.ts';
import type { LastingStorage } from './lasting-storage.ts';

/** What to remove. `run` is the run that asked for it, which is its audit record. */
export type Removal = { run: string } & (
  | { kind: 'retention'; before: string }
  /** `messages` is the channel of the person's direct messages with the bot, if Slack can say. */
  | { kind: 'erasure'; user: string; messages?: string }
);

export interface Removed {
  runs: number;
  files: number;
  /** False when time ran out, or a run has yet to stop. Calling again goes on from there. */
  done: boolean;
}

/** The only part that may delete from the journal, the files or any channel's storage. On AWS it is a function with a role of its own. */
export type Keeper = (removal: Removal) => Promise<Removed>;

/** What came of one piece of a removal. `busy` means that a run is still at work, and must be come back to. */
export type Outcome = Omit<Removed, 'done'> | 'busy';

export interface KeeperParts {
  journal: Journal;
  state: StateStore;
  files: FileStore;
  storage: LastingStorage;
  now(): number;
}
