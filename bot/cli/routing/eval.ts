import { allTools } from '../../engine/rights/offered.ts';
import { readSettings } from '../../homes/local/settings.ts';
import { chooseEmbedder } from '../../planner/embeddings/choose-embedder.ts';
import { modelFromEnv } from '../../planner/model/model-from-env.ts';
import { createRouter } from '../../planner/router/create-router.ts';
import { type EvalOptions, evalCommand } from '../../workbench/eval/eval-command.ts';
import { print, tell } from '../output.ts';
import { readCatalog } from '../read-catalog.ts';

export async function evaluate(options: EvalOptions): Promise<number> {
  const { env, cacheDir } = readSettings(process.env);
  const model = modelFromEnv(env);
  const { embedder, close } = await chooseEmbedder({ env, cacheDir, download: 'wait', notify: tell });
  try {
    return await evalCommand(options, {
      model,
      print,
      routerFor: (tools) => createRouter(tools, { embedder, waitMs: Infinity }),
      async ownSkills() {
        const catalog = await readCatalog();
        const folders = catalog.registry
          .defaults()
          .flatMap(({ manifest, source }) => ('folder' in source ? [[manifest.id, source.folder]] : []));
        return { tools: allTools(catalog), folders: Object.fromEntries(folders) };
      },
    });
  } finally {
    close();
  }
}
