import { dependenciesOf, type LockEntry, type LockedPackage, searchPath } from './locked-package.ts';

const NAME = 'skill';

/**
 * The package.json and package-lock.json that install `roots`, by the names that key them, and what they need.
 * The tree is laid out afresh, so that no package of another skill has a bearing on it.
 */
export function imageLock(roots: Map<string, LockedPackage>): { manifest: object; lock: object } {
  const named = [...roots].sort(([a], [b]) => (a < b ? -1 : 1));
  const placed = new Map(named.map(([alias, source]) => [`node_modules/${alias}`, source]));
  const manifest = { name: NAME, private: true, dependencies: exactSpecs(named) };
  const packages: Record<string, LockEntry> = { '': { name: NAME, dependencies: manifest.dependencies } };

  // The loop also visits what it adds, so a package's dependencies are all in place before any of theirs.
  for (const [key, source] of placed) {
    const needed = dependenciesOf(source);
    for (const dependency of needed) place(dependency, key, placed);
    const { version, resolved, integrity } = source.entry;
    const dependencies = exactSpecs(needed.map((each) => [each.name, each]));
    packages[key] = { name: realName(source), version, resolved, integrity, dependencies };
  }
  return { manifest, lock: { name: NAME, lockfileVersion: 3, requires: true, packages } };
}

/** At the top if the name is free, and under its parent if another version is in the way. */
function place(dependency: LockedPackage, parentKey: string, placed: Map<string, LockedPackage>): void {
  const visible = searchPath(parentKey, dependency.name)
    .map((key) => placed.get(key))
    .find((each) => each !== undefined);
  if (!visible) placed.set(`node_modules/${dependency.name}`, dependency);
  else if (!isSamePackage(visible, dependency)) placed.set(`${parentKey}/node_modules/${dependency.name}`, dependency);
}

export function isSamePackage(a: LockedPackage, b: LockedPackage): boolean {
  return realName(a) === realName(b) && a.entry.version === b.entry.version;
}

/** Exact versions in place of ranges, so that the team's `overrides` hold in the image too. */
function exactSpecs(packages: [alias: string, source: LockedPackage][]): Record<string, string> {
  return Object.fromEntries(
    packages.map(([alias, source]) => {
      const prefix = alias === realName(source) ? '' : `npm:${realName(source)}@`;
      return [alias, `${prefix}${source.entry.version}`];
    }),
  );
}

function realName({ name, entry }: LockedPackage): string {
  return entry.name ?? name;
}
