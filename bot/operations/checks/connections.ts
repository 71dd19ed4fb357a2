import type { Config } from '../../catalog/config/config.ts';
import { configProblems } from '../../catalog/config/load-config.ts';
import { folderOf, type Problem } from '../../catalog/registry/registry.ts';
import type { Catalog } from '../../catalog/templates/catalog.ts';
import { suggestion } from '../../catalog/templates/suggestion.ts';

/** Unlike a secret, a connection is in the repository, so a skill that lacks one is off everywhere. */
export function missingConnections({ registry }: Catalog, { connections }: Config): Problem[] {
  const names = Object.keys(connections);
  const unknown = registry.skills.flatMap((skill): Problem[] => {
    const {
      id,
      domain,
      uses: { connection: name },
    } = skill.manifest;
    if (!name || names.includes(name)) return [];
    const what = skill.source.kind === 'mcp' ? `the server ${domain}` : id;
    const message = `skillhand.yaml has no connection "${name}", so ${what} is off. ${suggestion(name, names)}`;
    return [{ file: folderOf(skill) ?? id, field: 'uses.connection', message }];
  });
  return [...new Map(unknown.map((it) => [it.message, it])).values()];
}

/** A name that is mistyped here may leave a skill on, with the shared secret. */
export function unusedConnections({ registry }: Catalog, { connections }: Config, dir: string): Problem[] {
  const wanted = registry.skills.map(({ manifest }) => manifest.uses.connection);
  const unused = Object.keys(connections).filter((name) => !wanted.includes(name));
  return configProblems(
    dir,
    unused.map((name) => [['connections', name], 'No skill asks for this connection. Check how its name is spelt.']),
  );
}
