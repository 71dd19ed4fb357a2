import type { CustomRoute } from '@slack/bolt';
import type { RunView } from '../../engine/report/view.ts';
import type { FakeSlack } from '../fake-slack/index.ts';
import type { CommandHint, MessageShortcut, TemplateCard } from './protocol.ts';

/** A first request that takes one click. */
export interface Suggestion {
  label: string;
  /** A slash command, or words for the bot. A command cannot carry files, so with files it is sent as a mention. */
  text: string;
  /** Paths of sample files to attach. */
  files: string[];
}

export interface PlaygroundOptions {
  slack: FakeSlack;
  /** Default: any free port. */
  port?: number;
  /** Default: 127.0.0.1. Whoever can reach the page can act as any user. */
  host?: string;
  suggestions: Suggestion[];
  /** Feeds the run panel. Beside `templates`, the only way that the page reaches the bot other than through Slack. */
  inspect(runId: string): Promise<RunView | undefined>;
  /** The bot's own routes for editors and for sign-in, which have checks of their own. */
  routes?: CustomRoute[];
  /** Those that are on, as they now are. */
  templates?(): TemplateCard[];
  commands?: CommandHint[];
  shortcuts?: MessageShortcut[];
}
