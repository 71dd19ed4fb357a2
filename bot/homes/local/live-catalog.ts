import type { Logger } from 'pino';
import type { Watching } from '../../catalog/compile/watch-folder.ts';
import type { Config } from '../../catalog/config/config.ts';
import { loadConfig } from '../../catalog/config/load-config.ts';
import { describeProblem } from '../../catalog/registry/registry.ts';
import type { Catalog } from '../../catalog/templates/catalog.ts';
import { messageOf } from '../../errors.ts';
import { refuseStrayRules } from '../../operations/checks/config.ts';
import { missingConnections, unusedConnections } from '../../operations/checks/connections.ts';
import { type CatalogSource, loadCatalog } from '../load-catalog.ts';
import type { Env, Settings } from './settings.ts';

/** The bot's folder as it is now. */
export interface LiveCatalog {
  config: Config;
  catalog: Catalog;
  /** The environment, with `.env` beneath it. */
  env: Env;
  /** What skills may be given: `env` from the configuration, with the environment over it. Changed in place. */
  skillSettings: Env;
  /** Reloads after each edit. */
  watch(log: Logger, onReload: () => void): Promise<Watching>;
}

/** The bot's own variables, which it reads as it starts. */
const READ_AT_START = /^(SKILLHAND|SLACK|OPENAI|OTEL)_|^(PORT|HOST|LOG_LEVEL)$/;

/** With `isOnlyRead`, no bot will run on it, so a rule that names no template is a problem like any other. */
export async function openCatalog(
  { currentEnv, dir, cacheDir }: Settings,
  has: CatalogSource['has'],
  isOnlyRead = false,
): Promise<LiveCatalog> {
  const load = async (previous?: Catalog): Promise<Omit<LiveCatalog, 'watch'>> => {
    const config = loadConfig(dir);
    const env = currentEnv();
    const settings = { ...config.env, ...env };
    const catalog = await loadCatalog({ dir, cacheDir, config, settings, has }, previous);
    if (!isOnlyRead) refuseStrayRules(catalog);
    return { config, env, skillSettings: settings, catalog };
  };

  const live: LiveCatalog = {
    ...(await load()),
    async watch(log, onReload) {
      const { watchFolder } = await import('../../catalog/compile/watch-folder.ts');
      const warn = (error: unknown): void => log.warn(`The edit was not taken up: ${messageOf(error)}`);
      const reload = async (): Promise<void> => {
        const { config, catalog, env, skillSettings } = await load(live.catalog);
        for (const name of Object.keys({ ...live.env, ...env })) {
          if (READ_AT_START.test(name) && env[name] !== live.env[name])
            log.warn(`${name} has changed in .env. Restart the bot for that to take effect.`);
        }
        for (const name of Object.keys(live.skillSettings)) delete live.skillSettings[name];
        Object.assign(live.skillSettings, skillSettings);
        Object.assign(live, { config, catalog, env });
        reportProblems(log, live, dir);
        log.info('Reloaded the skills, templates and configuration');
        onReload();
      };
      return watchFolder(dir, reload, warn);
    },
  };
  return live;
}

export function reportProblems(log: Logger, { catalog, config }: LiveCatalog, dir: string): void {
  for (const problem of [
    ...catalog.problems,
    ...missingConnections(catalog, config),
    ...unusedConnections(catalog, config, dir),
  ])
    log.warn(describeProblem(problem));
}
