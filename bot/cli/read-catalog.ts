import type { Config } from '../catalog/config/config.ts';
import type { Catalog } from '../catalog/templates/catalog.ts';
import { openCatalog } from '../homes/local/live-catalog.ts';
import { readSettings } from '../homes/local/settings.ts';
import { chosenDeployment } from './connect.ts';

/** What the chosen stage runs, or else the folder as it is on disk. It needs no data folder, and no bot. */
export async function readCatalog(): Promise<Catalog> {
  return (await readFolder()).catalog;
}

export async function readFolder(): Promise<{ catalog: Catalog; config: Config; dir: string }> {
  const deployment = await chosenDeployment();
  const settings = readSettings(process.env);
  const { dir } = settings;
  if (deployment) return { catalog: deployment.stage.catalog, config: deployment.stage.release.config, dir };
  const { SLACK_BOT_TOKEN, SKILLHAND_MODEL } = settings.env;
  return {
    ...(await openCatalog(settings, { workspace: Boolean(SLACK_BOT_TOKEN), model: Boolean(SKILLHAND_MODEL) }, true)),
    dir,
  };
}
