import type { FrontDoor } from '../operations/front-door.ts';
import type { Workspace } from './workspace.ts';

/** What Slack's listeners work with. */
export interface Edge {
  door: FrontDoor;
  workspace: Workspace;
}
