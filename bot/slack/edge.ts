import type { FrontDoor } from '../operations/front-door.ts';
import type { Workspace } from './workspace.ts';

/** What Slack's listeners work with. */
export interface Edge {
  door: FrontDoor;
  workspace: Workspace;
  /** Where a browser reaches the bot, with no slash at its end. The home sets it once it listens. */
  origin?: string;
  /**
   * A mention's two events may reach different processes. The `message` is then given a head start, since a run that
   * it opens need not ask Slack for its files.
   */
  isOneOfMany?: true;
}
