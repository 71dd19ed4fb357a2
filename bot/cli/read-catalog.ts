import type { Catalog } from '../catalog/templates/catalog.ts';
import { openCatalog } from '../homes/local/live-catalog.ts';
import { readSettings } from '../homes/local/settings.ts';
import { chosenDeployment } from './connect.ts';

/** What the chosen stage runs, or else the folder as it is on disk. It needs no data folder, and no bot. */
export async function readCatalog(): Promise<Catalog> {
  const deployment = await chosenDeployment();
  if (deployment) return deployment.stage.catalog;
  const settings = readSettings(process.env);
  const { SLACK_BOT_TOKEN, SKILLHAND_MODEL } = settings.env;
  return (await openCatalog(settings, { workspace: Boolean(SLACK_BOT_TOKEN), model: Boolean(SKILLHAND_MODEL) }))
    .catalog;
}
