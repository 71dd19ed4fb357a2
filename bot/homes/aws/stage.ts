import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { SFNClient } from '@aws-sdk/client-sfn';
import type { Logger } from 'pino';
import type { Catalog } from '../../catalog/templates/catalog.ts';
import type { Core } from '../../engine/core.ts';
import { Workspace } from '../../slack/workspace.ts';
import type { FileStore } from '../../store/files/file-store.ts';
import { assembleCore, type CoreParts } from '../assemble-core.ts';
import { Executions } from './driver.ts';
import { JOURNAL_KEY } from './names.ts';
import { catalogOf, type Release, type Resources } from './release.ts';
import { Secrets } from './secrets.ts';

/** The SDK sets no time limit of its own, so a dead connection would hold a function until it is killed. */
const TIME_LIMITS = { connectionTimeout: 3_000, socketTimeout: 20_000 };

/** One deployed stage, as its own functions and the CLI reach it. */
export class Stage {
  readonly resources: Resources;
  readonly release: Release;
  readonly catalog: Catalog;
  readonly log: Logger;
  /** For any AWS client but the one that invokes skills. */
  readonly clientOptions: { region: string; requestHandler: typeof TIME_LIMITS };
  readonly secrets: Secrets;
  readonly executions: Executions;
  readonly files: FileStore;
  readonly #dynamo: DynamoDBClient;
  #workspace?: Workspace;

  constructor(resources: Resources, release: Release, log: Logger) {
    this.resources = resources;
    this.release = release;
    this.catalog = catalogOf(release);
    this.log = log;
    this.clientOptions = { region: resources.region, requestHandler: TIME_LIMITS };
    this.secrets = new Secrets(new SecretsManagerClient(this.clientOptions), resources.stage);
    this.executions = new Executions(new SFNClient(this.clientOptions), resources.stateMachineArn);
    this.files = onFirstUse(async () =>
      (await import('./s3-files.ts')).s3Files(resources.filesBucket, this.clientOptions),
    );
    this.#dynamo = new DynamoDBClient(this.clientOptions);
  }

  /** Undefined until the token is filled in. It stays the same, with what it has cached, while the token does. */
  async workspace(): Promise<Workspace | undefined> {
    const token = await this.secrets.find('SLACK_BOT_TOKEN');
    if (token !== this.#workspace?.access.token) {
      const apiUrl = this.release.env.SLACK_API_URL?.replace(/\/?$/, '/');
      this.#workspace = token ? new Workspace({ token, apiUrl }) : undefined;
    }
    return this.#workspace;
  }

  async parts(workspace?: Workspace): Promise<CoreParts & { workspace?: Workspace }> {
    return {
      dynamo: this.#dynamo,
      tables: this.resources.tables,
      files: this.files,
      key: await this.secrets.require(JOURNAL_KEY),
      workspace,
      catalog: () => this.catalog,
      config: () => this.release.config,
      secret: (name) => this.secrets.find(name),
      wake: (run, length) => this.executions.wake(run, length),
      log: this.log,
    };
  }

  async core(workspace?: Workspace): Promise<Core & { files: FileStore }> {
    return { ...assembleCore(await this.parts(workspace)), files: this.files };
  }
}

/** Few requests need S3 before they are acknowledged, so the others do not wait for its client to load. */
function onFirstUse(open: () => Promise<FileStore>): FileStore {
  let opened: Promise<FileStore> | undefined;
  const store = (): Promise<FileStore> => {
    opened ??= open();
    return opened;
  };
  return {
    put: async (key, content) => (await store()).put(key, content),
    read: async (key) => (await store()).read(key),
    get: async (key) => (await store()).get(key),
    delete: async (key) => (await store()).delete(key),
    signedUrl: async (method, key, lifetimeMs) => (await store()).signedUrl(method, key, lifetimeMs),
    async *list(prefix) {
      yield* (await store()).list(prefix);
    },
  };
}
