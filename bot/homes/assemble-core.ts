import type { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import type { Logger } from 'pino';
import type { Config } from '../catalog/config/config.ts';
import type { Catalog } from '../catalog/templates/catalog.ts';
import type { Core } from '../engine/core.ts';
import { Controls } from '../engine/governance/controls.ts';
import { type Directory, withOwnIdentities } from '../engine/people/directory.ts';
import { namesIn, type Policy } from '../engine/rights/rights.ts';
import type { FileStore } from '../store/files/file-store.ts';
import { Journal } from '../store/journal/journal.ts';
import { StateStore } from '../store/state/state-store.ts';
import type { TableNames } from '../store/state/tables.ts';

/** What a home supplies, beside the means to run skills. */
export interface CoreParts {
  dynamo: DynamoDBClient;
  tables: TableNames;
  files: FileStore;
  /** The secret behind the journal's hash chain and sealed values. */
  key: string;
  /** Absent when the bot has no Slack workspace. */
  workspace?: Directory;
  catalog(): Catalog;
  config(): Config;
  wake: Core['wake'];
  foresee?: Core['foresee'];
  /** Reads a secret that the configuration names. */
  secret?(name: string): Promise<string | undefined>;
  /** Default: the request waits. */
  finishLater?: Core['finishLater'];
  log: Logger;
  now?(): number;
}

export function noWorkspace(): Promise<never> {
  return Promise.reject(new Error('This run came from Slack, and SLACK_BOT_TOKEN is not set.'));
}

/** With no workspace to ask, a name is not known to be wrong, and stands for nobody yet. */
const NOBODY: Directory = {
  person: noWorkspace,
  groupsOf: noWorkspace,
  channel: noWorkspace,
  idsOf: async () => [],
  nameOf: async () => undefined,
  readersOf: async () => [],
};

/** Light enough for the ingress: it brings in no planner, router or skill runner. */
export function assembleCore(parts: CoreParts): Core & { controls: Controls } {
  const { dynamo, tables, files, key, catalog, config, wake, log, now = Date.now } = parts;
  const timezone = config().timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const state = new StateStore(dynamo, tables.state, now);
  const controls = new Controls(state);
  const policy = (): Promise<Policy> => controls.policy(config());
  return {
    journal: new Journal({ client: dynamo, table: tables.journal, files, key }),
    state,
    controls,
    directory: withOwnIdentities(parts.workspace ?? NOBODY, timezone, async () => namesIn(await policy())),
    policy,
    catalog,
    config,
    wake,
    foresee: parts.foresee,
    key,
    clientSecret: async ({ secret }) => secret && parts.secret?.(secret),
    finishLater: parts.finishLater ?? ((work) => work),
    now,
    log,
  };
}
