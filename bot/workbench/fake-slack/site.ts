import type { FileShelf } from './file-shelf.ts';
import { newSecret } from './ids.ts';
import type { Tickets } from './tickets.ts';
import type { Workspace } from './workspace.ts';

/** Read at each use, so a test may change them while the workspace runs. */
export interface SiteSettings {
  botToken: string;
  appToken: string;
  signingSecret: string;
  /** What the bot token may do. Delete `files:read` to see downloads turn into the sign-in page. */
  scopes: Set<string>;
  ackTimeoutMs: number;
  triggerLifeMs: number;
  /** How long each Web API call waits before it is carried out. */
  latencyMs: number;
  /** How long after `files.completeUploadExternal` has returned a file is shared. */
  shareDelayMs: number;
  /**
   * How fast time passes for Slack's rate limits. At 1 they are as Slack has them, at 20 a minute's calls are allowed
   * in three seconds, and at Infinity nothing is limited. Retry-After is always in whole, real seconds.
   */
  rateSpeed: number;
  /** The wait before each retry of an unacknowledged event. Slack's own are 0, 1 and 5 minutes. */
  retryDelaysMs: number[];
  /** Whether the bot's own posts come back to it as events, as they do in Slack. */
  echo: boolean;
}

/** What every part of the fake shares. */
export interface Site {
  origin: string;
  settings: SiteSettings;
  workspace: Workspace;
  files: FileShelf;
  tickets: Tickets;
  /** How often each method has been called, and how many of those calls were over its rate limit. */
  tally: Record<string, { calls: number; limited: number }>;
}

const SCOPES = `app_mentions:read channels:history channels:read chat:write commands files:read files:write
  groups:history groups:read im:history im:read im:write mpim:history mpim:read usergroups:read users:read
  users:read.email channels:manage groups:write reactions:write`;

export function defaultSettings(): SiteSettings {
  return {
    botToken: newSecret('xoxb-fake-'),
    appToken: newSecret('xapp-fake-'),
    signingSecret: newSecret(),
    scopes: new Set(SCOPES.split(/\s+/)),
    ackTimeoutMs: 3000,
    triggerLifeMs: 3000,
    latencyMs: 0,
    shareDelayMs: 0,
    rateSpeed: Infinity,
    retryDelaysMs: [0, 500, 2500],
    echo: true,
  };
}
