import type { Words } from '../../catalog/arguments/parse-words.ts';
import type { Core } from '../../engine/core.ts';
import type { Request } from '../../engine/record/request.ts';
import type { Asker, Policy } from '../../engine/rights/rights.ts';
import type { Rendered } from '../render/blocks.ts';
import type { Workspace } from '../workspace.ts';

/** What the Slack edge works with. */
export interface Edge {
  core: Core;
  workspace: Workspace;
}

/** Where and how a command was given: as a slash command, or in a mention with the same words. */
export interface Occasion extends Omit<Request, 'ask'> {
  /** The id of the run that it opens, if it opens one. */
  runId: string;
  /** Lets a slash command open a modal. */
  triggerId?: string;
  /** Only the person who gave the command sees the reply. */
  isPrivate: boolean;
}

/** `words` starts after the subcommand. The asker has already been let in. */
export interface CommandCall extends Edge, Occasion, Words {
  asker: Asker;
  policy: Policy;
}

export interface Command {
  usage: string;
  summary: string;
  /** Returns the reply. A command that opens a run or a modal may have none. */
  run(call: CommandCall): Promise<Rendered | undefined>;
}

export type Commands = Record<string, Command>;
