import { join } from 'node:path';
import type { Logger } from 'pino';
import type { Config } from '../../catalog/config/config.ts';
import type { Engine } from '../../engine/engine.ts';
import { lastRestore } from '../../engine/record/restoration.ts';
import { advance } from '../../engine/work/advance.ts';
import { messageOf } from '../../errors.ts';
import { freeLapsed, type LastingStorage } from '../../operations/audit/lasting-storage.ts';
import { createKeeper } from '../../operations/audit/remove.ts';
import { upkeep } from '../../operations/audit/upkeep.ts';
import { chooseEmbedder } from '../../planner/embeddings/choose-embedder.ts';
import { modelFromEnv } from '../../planner/model/model-from-env.ts';
import { createRouter } from '../../planner/router/create-router.ts';
import { Workspace } from '../../slack/workspace.ts';
import { StateStore } from '../../store/state/state-store.ts';
import { LocalTallies } from '../../store/state/tallies.ts';
import { assembleEngine, type EngineParts } from '../assemble-engine.ts';
import { tracerFromEnv } from '../traces.ts';
import { type Displacement, type Keeping, keepingOf } from './backup/keeping.ts';
import { LocalDriver } from './driver.ts';
import { type OpenFolder, openFolder } from './folder/open-folder.ts';
import { openFolderFiles } from './folder-files.ts';
import { lastingFolders } from './lasting-storage.ts';
import { leftOpen, noteParked } from './left-open.ts';
import { openCatalog, reportProblems } from './live-catalog.ts';
import { Lull } from './lull.ts';
import { POOL_SIZE, startRunner } from './runner/index.ts';
import { LocalScheduler } from './scheduler.ts';
import { type Settings, slackAccessOf } from './settings.ts';

export interface LocalBotOptions {
  settings: Settings;
  log: Logger;
  /** A server takes up every open run, reloads edits and fetches the embedding model. A command does none of that. */
  role: 'server' | 'command';
  /** Admins beside those of the configuration. */
  admins?: string[];
  /** For the playground: skills that only pretend, where the bot has none of its own in their domain. */
  withStandIns?: boolean;
  /** Lets a caller wrap the parts, to measure them or to make them fail. */
  adapt?(parts: EngineParts): EngineParts;
}

export interface LocalBot {
  engine: Engine;
  workspace?: Workspace;
  modelName?: string;
  driver: LocalDriver;
  lull: Lull;
  folder: OpenFolder;
  keeping: Keeping;
  /** Resolves once the edits made so far are taken up. */
  reloaded(): Promise<unknown>;
  displaced: Promise<Displacement>;
  /** Gives the calls in flight a moment to end, then frees the data folder. */
  close(): Promise<void>;
}

const DRAIN_MS = 10_000;
const HOUR_MS = 3_600_000;

/** The one-machine home. Throws `FolderInUseError` if another process owns the data folder. */
export async function openLocalBot({
  settings,
  log,
  role,
  admins = [],
  withStandIns,
  adapt = (parts) => parts,
}: LocalBotOptions): Promise<LocalBot> {
  const { env, dataDir, cacheDir } = settings;
  const model = modelFromEnv(env);
  const trace = tracerFromEnv(env);
  const access = slackAccessOf(env);
  const workspace = access && new Workspace(access);
  const live = await openCatalog(settings, {
    workspace: workspace !== undefined,
    model: model !== undefined,
    standIns: withStandIns,
  });

  const folder = await openFolder(settings);
  const { store, key, inventory } = folder;
  const [files, runner, embeddings] = await Promise.all([
    openFolderFiles(dataDir, { inventory }),
    startRunner({ dataDir, settings: live.skillSettings, log }),
    chooseEmbedder({
      env,
      cacheDir,
      download: role === 'server' ? 'background' : 'never',
      notify: (note) => log.info(note),
    }),
  ]);

  const onFallback = (error: unknown): void => log.info({ reason: messageOf(error) }, 'A request was routed lexically');
  const lull = new Lull();
  const state = new StateStore(store.client, store.tables.state, Date.now);
  const tallies = new LocalTallies(state, (err) => log.warn({ err }, 'A count was not stored'));
  const driver = new LocalDriver(
    (run, options) => advance(engine, run, { ...options, onParked: noteParked.bind(null, engine) }),
    log,
    () => lull.wait(),
  );
  const closing = new AbortController();
  const scheduler = new LocalScheduler();
  const storage = lastingFolders(dataDir);
  const engine: Engine = assembleEngine(
    adapt({
      dynamo: store.client,
      tables: store.tables,
      files,
      key,
      workspace,
      model,
      trace,
      embedder: embeddings.embedder,
      log,
      catalog: () => live.catalog,
      config: (): Config => ({ ...live.config, admins: [...live.config.admins, ...admins] }),
      secret: async (name) => live.env[name]?.trim(),
      // An approval must meet the skill as it is now, and an edit takes a while to compile. A new request need not wait.
      wake: async (run, length) => (length > 1 ? void reloaded().then(() => driver.wake(run)) : driver.wake(run)),
      foresee(text) {
        // Nobody has been let in yet, so the text stays on this machine, and takes only time that nothing else wants.
        const isLocal = embeddings.status().state !== 'endpoint';
        if (isLocal && driver.isIdle && !lull.isBurst) engine.router().readAhead(text);
      },
      invoke: runner.invoke,
      warm: runner.warm,
      restoredAt: await lastRestore(state),
      tallies,
      poolSize: POOL_SIZE,
      closing: closing.signal,
      scheduler,
      async keeper(removal) {
        const removed = await createKeeper({ ...engine, storage })(removal);
        if (removed.runs + removed.files > 0) await folder.compact();
        return removed;
      },
      createRouter: (tools) =>
        createRouter(tools, { embedder: embeddings.embedder, onFallback, waitsWhenCold: role !== 'server' }),
      secretsOf: ({ uses }) => uses.secrets.flatMap((name) => live.skillSettings[name] ?? []),
      grantStorage: async ({ domain, uses }, channel) => ({
        kind: 'folder',
        path: join(dataDir, 'storage', domain, encodeURIComponent(channel)),
        writable: uses.storage === 'write',
      }),
    }),
  );

  const stops: (() => void)[] = [embeddings.close];
  let reloaded = async (): Promise<unknown> => undefined;
  if (role === 'server') {
    reportProblems(log, live, settings.dir);
    const onReload = (): void => {
      runner.retire(live.catalog.registry.skills);
      scheduler.followConfig(engine).catch((err: unknown) => log.error({ err }, 'The schedules were not taken up'));
    };
    const watching = await live.watch(log, onReload);
    reloaded = watching.settled;
    stops.push(watching.close);
    await scheduler.start(engine);
    stops.push(() => scheduler.stop(), keepTidy(engine, storage));
    if (embeddings.embedder?.isCold) engine.router().warm();
    driver.takeUp(() => leftOpen(engine));
  }

  async function close(): Promise<void> {
    for (const stop of stops) stop();
    const impatience = setTimeout(() => {
      closing.abort();
      void runner.close();
    }, DRAIN_MS);
    await driver.stop();
    clearTimeout(impatience);
    await tallies.save();
    await runner.close();
    await Promise.all([files.close(), folder.close()]);
  }
  return { engine, workspace, modelName: model?.name, driver, lull, folder, ...keepingOf(folder), reloaded, close };
}

/** Does what DynamoDB's TTL and a daily rule do on AWS. Returns the function that stops it. */
function keepTidy(engine: Engine, storage: LastingStorage): () => void {
  const every = (intervalMs: number, chore: () => Promise<unknown>): NodeJS.Timeout =>
    setInterval(() => chore().catch((err: unknown) => engine.log.warn({ err }, 'Upkeep failed')), intervalMs);
  const timers = [
    every(HOUR_MS, () => upkeep(engine)),
    every(HOUR_MS, () => freeLapsed({ ...engine, storage })),
    every(24 * HOUR_MS, () => engine.state.sweep()),
  ];
  return () => timers.forEach(clearInterval);
}
