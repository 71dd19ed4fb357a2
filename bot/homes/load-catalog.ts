import { keepWorking, loadSkills } from '../catalog/compile/index.ts';
import type { Config } from '../catalog/config/config.ts';
import { configProblems } from '../catalog/config/load-config.ts';
import { withConnection } from '../catalog/registry/connections.ts';
import { Registry } from '../catalog/registry/registry.ts';
import type { Catalog } from '../catalog/templates/catalog.ts';
import { loadTemplates } from '../catalog/templates/load-templates.ts';
import { faultsOfConfig } from '../operations/checks/config.ts';
import { builtinSkills, type Has, standInsBeside } from './builtins.ts';

export interface CatalogSource {
  /** The folder with `skills/` and `templates/`. */
  dir: string;
  cacheDir: string;
  config: Config;
  /** Decides which skills lack a secret or a setting. */
  settings: Record<string, string | undefined>;
  has: Has;
}

/** Compiles a bot's folder. With `previous`, whatever an edit has broken goes on as it was. */
export async function loadCatalog(
  { dir, cacheDir, config, settings, has }: CatalogSource,
  previous?: Catalog,
): Promise<Catalog> {
  const builtins = builtinSkills(has);
  const otherIds = builtins.map(({ manifest }) => manifest.id);
  const loaded = await loadSkills({ dir, cacheDir, settings, builtins: config.skills, otherIds });
  loaded.skills = loaded.skills.map((skill) => withConnection(skill, Object.keys(config.connections)));
  const { skills, problems } = previous ? keepWorking(previous.registry, loaded) : loaded;
  const own = new Set(skills.map(({ manifest }) => manifest.id));
  const real = [...skills, ...builtins.filter(({ manifest }) => !own.has(manifest.id))];
  const withStandIns = new Registry([...real, ...standInsBeside(skills, has)], problems);
  const registry = has.standIns ? withStandIns : new Registry(real, problems);

  const { templates, problems: templateProblems } = await loadTemplates({ dir, registry, withStandIns });
  const brokenFiles = new Set(templateProblems.map(({ file }) => file));
  const kept = previous?.templates.filter(
    ({ file, name }) => brokenFiles.has(file ?? '') && !templates.some((it) => it.name === name),
  );
  const catalog = {
    registry,
    templates: [...templates, ...(kept ?? [])],
    problems: [...problems, ...templateProblems],
  };
  catalog.problems.push(...configProblems(dir, faultsOfConfig(catalog, config)));
  return catalog;
}
